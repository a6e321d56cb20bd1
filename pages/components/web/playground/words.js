// All the text of the stage, and the state of its buttons.

function showWords(stage, inside, tile, values, piece) {
  const { scene, frame, film } = stage
  const set = (selector, text) => {
    if (stage.find(selector).textContent !== text) stage.find(selector).textContent = text
  }
  set("#inside-name", scene.curve ? "Pieces" : "Warp")
  set(
    "#depth",
    scene.hidden.length ? count(scene.hidden.length, "hidden layer") : "No hidden layer",
  )
  set("#metric", scene.classes ? "Accuracy" : "RMSE")
  for (const part of ["train", "test"]) {
    const { loss, metric } = frame?.[part] ?? {}
    set(`#${part}-loss`, frame ? figure(loss) : "–")
    set(
      `#${part}-metric`,
      !frame ? "–" : scene.classes ? `${(100 * metric).toFixed(1)}%` : figure(metric),
    )
  }
  const added = stage.addedPoints().length
  set("#clear", `Remove ${count(added, "added point")}`)
  set("#caption", caption(stage, tile, values, piece))
  set("#hint", stage.message || film.trouble || hint(stage, inside))
  set("#step", moment(stage))
  set("#replay", stage.moving ? "❚❚ Hold" : "▶ Replay")
  stage.find("#panels").ariaLabel = hint(stage, true)
  stage.find("#clear").hidden = !added || !stage.offers("points")
  stage.find("#more").disabled = scene.hidden.length >= scene.limits.layers
  stage.find("#fewer").disabled = !scene.hidden.length
  const disabled = film.timeline.length < 2
  stage.find("#replay").disabled = disabled
  const value = frame?.kept ? scene.reach : (frame?.step ?? 0)
  const max = scene.halted || scene.overflowed ? scene.reach : scene.steps
  Object.assign(stage.find("#time"), { max, value, disabled, ariaValueText: moment(stage) })
  stage.element.dataset.step = frame?.step ?? ""
}

function moment(stage) {
  const { scene, frame } = stage
  if (!frame) return stage.film.loading ? "Starting…" : "No network"
  if (!frame.step)
    return `Step 0 · ${scene.handSet || frame.handSet ? "weights set by hand" : "untrained"}`
  const epoch = (frame.step / scene.epochSteps).toFixed(1)
  return `${frame.kept ? "Kept: epoch" : "Epoch"} ${epoch} · step ${frame.step.toLocaleString("en")}`
}

function caption(stage, tile, values, piece) {
  const { scene, frame, hand } = stage
  if (piece) {
    const weight = weightOf(frame, { column: tile.column + 1, index: 0, from: tile.index })
    return `${tileName(scene, tile)} adds its output × ${minus(weight)}`
  }
  if (tile) return `${tileName(scene, tile)}: from ${figure(values.low)} to ${figure(values.high)}`
  if (!frame)
    return stage.film.loading ? "Starting…" : stage.film.trouble || "The network's values overflow"
  if (hand.place) return hand.reading(scene, frame)
  if (scene.curve) return "The fit (bold), its pieces (thin) and the truth (dashed)"
  return scene.classes
    ? "The network's answer and its boundary"
    : "The network's answer: orange is −1, blue is 1"
}

function hint(stage, inside) {
  const { scene, frame, pointed } = stage
  if (stage.film.loading && !scene.training) return "Loading the replay: the run is further on."
  if (inside && scene.curve)
    return "Each square adds one more piece (coloured) to the sum so far (bold)."
  if (inside && !scene.hidden.length) return "With no hidden layer, nothing warps the plane."
  if (inside) {
    const line = scene.classes ? " The output cuts the last with one straight line." : ""
    return `Each layer bends the plane.${line}`
  }
  if (frame && pointed?.from !== undefined) {
    return `${sourceName(scene, pointed)} to ${tileName(scene, pointed).toLowerCase()}: weight ${minus(weightOf(frame, pointed))}`
  }
  if (scene.overflowed)
    return `The weights overflowed after step ${scene.reach.toLocaleString("en")}. This is from before.`
  if (scene.reach && !scene.reels)
    return "Too long or too large to replay: the slider has the steps seen here."
  return `Point at a tile to enlarge it.${stage.offers("weights") ? " Click a tile or a line to set a weight." : ""}`
}

// The pictures of a frame. `parts` are those of the data whose points are shown.

const UNDECIDED = 1e-4 // answers this close to a tie everywhere have only rounding for a boundary

const dotRadius = scene => (scene.exact ? 11 : 3.2)

function plotBox(canvas, scene, heights) {
  const side = canvas.clientWidth - 42
  const reach = heights ?? scene.curve?.reach
  const box = { x: 36, y: 6, width: side, height: side }
  return scaled(box, scene.span, reach ? [-reach, reach] : scene.span)
}

// The network's answer, or the `values` of one unit instead.
function drawPlane(pen, scene, frame, parts, values) {
  const box = plotBox(pen.canvas, scene)
  within(pen, box, () => {
    if (values) heatMaps(pen, [{ values, box, alpha: 0.6 }])
    else if (frame) heatMaps(pen, [{ values: frame.answer, box, alpha: 0.45, full: 1 }])
    if (frame && !values && scene.classes && reachOf([frame.answer]) > UNDECIDED) {
      stroke(pen, pen.ink.text, 1.5, () => zeroLine(pen, box, frame.answer), { alpha: 0.8 })
    }
  })
  dots(pen, box, scene, parts, scene.points, dotRadius(scene))
  axes(pen, box, ["x₁", "x₂"])
}

const signColour = (pen, value) => (value > 0 ? pen.ink.positive : pen.ink.negative)
const pieceColour = (pen, frame, unit) => {
  const weight = frame.layers.at(-1).kernel[unit]?.[0]
  return weight === undefined ? pen.ink.text : signColour(pen, weight)
}

// The fit and its pieces, of which one may be `picked`.
function drawCurve(pen, scene, frame, parts, picked) {
  const box = plotBox(pen.canvas, scene)
  within(pen, box, () => {
    frame?.pieces.forEach((piece, unit) => {
      const [width, alpha] = unit === picked ? [4, 1] : [1.2, picked === undefined ? 0.55 : 0.2]
      curve(pen, box, piece, pieceColour(pen, frame, unit), width, { alpha })
    })
    curve(pen, box, scene.curve.truth, pen.ink.text, 1, { alpha: 0.6, dash: [4, 4] })
    dots(pen, box, scene, parts, scene.points, dotRadius(scene))
    if (frame) curve(pen, box, frame.answer, pen.ink.text, 2.5)
  })
  axes(pen, box, ["x₁", "y"])
}

function drawUnitCurve(pen, scene, values) {
  const box = plotBox(pen.canvas, scene, 1.1 * Math.max(1, reachOf([values])))
  curve(pen, box, [0, 0], pen.ink.text, 1, { alpha: 0.3 })
  curve(pen, box, values, pen.ink.text, 2.5)
  outline(pen, box)
  axes(pen, box, ["x₁", "h"])
}

// As many squares as asked for, as large as fit, each with a title above it.
function panels(pen, titles) {
  const sideFor = columns =>
    Math.min(pen.width / columns - 8, pen.height / Math.ceil(titles.length / columns) - 22)
  const columns = titles.map((_, i) => i + 1).reduce((a, b) => (sideFor(b) > sideFor(a) ? b : a))
  const side = sideFor(columns)
  const left = (pen.width - columns * (side + 8)) / 2 + 4
  const top = (pen.height - Math.ceil(titles.length / columns) * (side + 22)) / 2 + 19
  return titles.map((title, i) => {
    const [x, y] = [left + (i % columns) * (side + 8), top + Math.floor(i / columns) * (side + 22)]
    write(pen, title, x + side / 2, y - 9, "center", 1)
    return { x, y, width: side, height: side }
  })
}

// The plane's grid and the points, first as they are and then as each hidden layer puts them.
function drawWarps(pen, scene, frame, parts) {
  const size = scene.inputRows[0].length
  const side = Math.sqrt(size)
  const [low, high] = scene.span
  const plane = [at => at % side, at => side - 1 - Math.floor(at / side)].map((line, axis) => {
    const lattice = Array.from(
      { length: size },
      (_, at) => low + ((high - low) * line(at)) / (side - 1),
    )
    return Object.assign([...lattice, ...scene.points[axis]], { low, high })
  })
  const warps = [{ places: plane }, ...frame.warps]
  const titles = scene.hidden.map(
    (units, n) => `Layer ${n + 1}${units > 2 ? `: 2 of ${units}-D` : ""}`,
  )
  panels(pen, ["The plane", ...titles]).forEach((square, n) => {
    const [us, vs] = warps[n].places
    const half = 0.56 * Math.max(us.high - us.low, vs.high - vs.low, 1e-6)
    const around = row => [-half, half].map(it => it + (row.low + row.high) / 2)
    const box = scaled(square, around(us), around(vs))
    const thread = (first, stride) => {
      for (let i = 0, at = first; i < side; i++, at += stride) {
        pen[i ? "lineTo" : "moveTo"](box.across(us[at]), box.up(vs[at]))
      }
    }
    within(pen, box, () => {
      for (let line = 0; line < side; line += 2) {
        stroke(pen, pen.ink.text, 1, () => thread(line, side), { alpha: 0.22 })
        stroke(pen, pen.ink.text, 1, () => thread(line * side, 1), { alpha: 0.22 })
      }
      dots(pen, box, scene, parts, [us.slice(size), vs.slice(size)], scene.exact ? 7 : 2)
      if (scene.classes && warps[n].line) {
        const [[a, b, c], [[left, right], [bottom, top]]] = [warps[n].line, box.ranges]
        const corners = [top, bottom].flatMap(v => [left, right].map(u => a * u + b * v + c))
        stroke(pen, pen.ink.text, 2, () => zeroLine(pen, box, corners))
      }
    })
  })
}

// The bias and the first piece, then with the second added, and so on up to the fit.
function drawSums(pen, scene, frame) {
  const { drawn } = scene.limits
  const names = scene.hidden.length
    ? frame.pieces.map((_, unit) => `unit ${unit + 1}`)
    : scene.fedLabels
  const titles = names.map((name, n) => `${n ? "" : "Bias "}+ ${n < drawn ? name : "the rest"}`)
  const reach = Math.max(scene.curve.reach, 1.05 * reachOf([...frame.sums, ...frame.pieces]))
  panels(pen, titles).forEach((square, unit) => {
    const box = scaled(square, scene.span, [-reach, reach])
    curve(pen, box, scene.curve.truth, pen.ink.text, 1, { alpha: 0.6, dash: [3, 3] })
    curve(pen, box, frame.pieces[unit], pieceColour(pen, frame, unit), 2)
    curve(pen, box, frame.sums[unit], pen.ink.text, 2)
    outline(pen, box)
  })
  write(
    pen,
    `Heights from ${figure(-reach, 2)} to ${figure(reach, 2)}`,
    pen.width - 4,
    pen.height - 6,
    "right",
  )
}

// The losses of `frames` on a log scale, with a mark at the step on screen.
function drawLoss(pen, scene, frames, step) {
  const level = loss => Math.log10(Math.max(loss, 1e-9))
  const levels = frames.flatMap(frame => [level(frame.train.loss), level(frame.test.loss)])
  const top = Math.ceil(Math.max(-1, ...levels))
  const bottom = Math.floor(Math.min(top - 1, ...levels))
  const steps = scene.overflowed ? scene.reach + 1 : scene.steps
  const square = { x: 40, y: 20, width: pen.width - 52, height: pen.height - 50 }
  const box = scaled(square, [0, steps / scene.epochSteps], [bottom, top])
  const x = step => box.across(step / scene.epochSteps)
  for (let power = top; power >= bottom; power -= Math.ceil((top - bottom) / 5)) {
    curve(pen, box, [power, power], pen.ink.text, 1, { alpha: 0.12 })
    const label = Math.abs(power) > 3 ? `1e${minus(power)}` : Number(`1e${power}`)
    write(pen, label, box.x - 4, box.up(power), "right")
  }
  for (const tick of ticks(...box.ranges[0]))
    write(pen, tick, box.across(tick), box.y + box.height + 9)
  write(pen, "Epoch", box.x + box.width / 2, pen.height - 7)
  write(pen, `Loss (${scene.loss.toLowerCase()})`, box.x, 9, "left")
  outline(pen, box)
  for (const [part, dash] of [
    ["train", []],
    ["test", [3, 3]],
  ]) {
    const trace = () => frames.forEach(it => pen.lineTo(x(it.step), box.up(level(it[part].loss))))
    stroke(pen, pen.ink[part], 2, trace, { dash })
  }
  stroke(pen, pen.ink.text, 1, () => pen.rect(x(step), box.y, 0.01, box.height), { alpha: 0.6 })
}

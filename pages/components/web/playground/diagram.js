// The network, with a tile for each unit. A tile is {column, index}: column 0 has the inputs.
// A weight is {column, index, from}, of the tile that it leads to; the bias has no `from`.

const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties)
const sameTile = (a, b) => a?.column === b?.column && a?.index === b?.index
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }

function tileName(scene, { column, index }) {
  if (!column) return `Input ${scene.features[index].label}`
  return column > scene.hidden.length ? "Output" : `Layer ${column}, unit ${index + 1}`
}

function sourceName(scene, { column, from }) {
  if (from === undefined) return "Bias"
  return `From ${column > 1 ? `unit ${from + 1}` : scene.fedLabels[from]}`
}

function weightOf(frame, { column, index, from }) {
  const layer = frame.layers[column - 1]
  return from === undefined ? layer.bias[index] : layer.kernel[from][index]
}

class Diagram {
  constructor(stage) {
    this.stage = stage
    this.root = stage.find("#diagram")
    this.canvas = this.root.querySelector("canvas")
    this.canvas.onpointermove = event => {
      const weight = event.pointerType === "touch" ? null : this.weightAt(event)
      this.canvas.style.cursor = weight && stage.offers("weights") ? "pointer" : ""
      stage.point(weight)
    }
    this.canvas.onpointerleave = () => stage.point(null)
    this.canvas.onclick = event => stage.editor.open(this.weightAt(event))
  }

  // Place the tiles and their buttons, unless they are in place already.
  arrange(scene) {
    const { hidden, features, fed, limits } = scene
    this.stage.element.style.setProperty("--diagram", `${104 + 52 * (hidden.length + 1)}px`)
    const { clientWidth: width, clientHeight: height } = this.root
    const shape = JSON.stringify([hidden, features, fed, scene.controls, width, height])
    if (shape === this.shape || !width) return
    this.shape = shape

    const counts = [features.length, ...hidden.map(units => Math.min(units, limits.drawn)), 1]
    const gap = (width - 104) / (counts.length - 1)
    const top = gap < 110 ? 44 : 30
    const xs = counts.map((_, column) => 76 + column * gap)
    this.boxes = counts.map((tiles, column) => {
      const pitch = Math.min((height - top) / tiles, column ? 72 : 48)
      const side = Math.floor(Math.min(pitch - 2, 0.88 * pitch + 1, 0.55 * gap, 52))
      const y = index => top + (height - top) / 2 + (index - (tiles - 1) / 2) * pitch
      const box = index => ({
        x: Math.round(xs[column] - side / 2),
        y: Math.round(y(index) - side / 2),
      })
      return Array.from({ length: tiles }, (_, index) => ({
        ...box(index),
        width: side,
        height: side,
      }))
    })
    const fedBoxes = fed.map(name => this.boxes[0][features.findIndex(it => it.name === name)])
    this.wires = this.boxes
      .slice(1)
      .flatMap((ends, n) =>
        (n ? this.boxes[n] : fedBoxes).flatMap((start, from) =>
          ends.map((end, index) => ({
            column: n + 1,
            index,
            from,
            ends: [
              start.x + start.width,
              start.y + start.height / 2,
              end.x,
              end.y + end.height / 2,
            ],
          })),
        ),
      )

    const focused = this.root.getRootNode().activeElement?.ariaLabel
    const heads = this.root.querySelector(".heads")
    heads.classList.toggle("narrow", top > 30)
    heads.replaceChildren(...xs.map((x, column) => this.head(scene, column, x)))
    this.buttons = this.boxes.map((boxes, column) =>
      boxes.map((box, index) => this.button(scene, { column, index }, box)),
    )
    this.root.querySelector(".tiles").replaceChildren(...this.buttons.flat())
    this.buttons[1][0].tabIndex = 0
    ;[...this.root.querySelectorAll("button")].find(it => it.ariaLabel === focused)?.focus()
  }

  head({ hidden, limits }, column, x) {
    const units = hidden[column - 1]
    const text =
      units > limits.drawn ? `${limits.drawn} of ${units}` : units && count(units, "unit")
    const head = element("div", { style: `left: ${x}px` })
    head.append(element("span", { textContent: text || (column ? "Output" : "Inputs") }))
    if (!units || !this.stage.offers("layers")) return head
    const resize = (textContent, words, change) =>
      element("button", {
        textContent,
        ariaLabel: `${words} layer ${column}`,
        onclick: () => this.stage.resize(column - 1, change),
      })
    head.prepend(resize("−", "Remove a unit from", -1))
    head.append(resize("+", "Add a unit to", 1))
    return head
  }

  button(scene, tile, { x, y, width }) {
    const { stage } = this
    const feature = tile.column ? null : scene.features[tile.index].name
    const button = element("button", {
      ariaLabel: tileName(scene, tile),
      ariaPressed: feature ? String(scene.fed.includes(feature)) : null,
      style: `left: ${x}px; top: ${y}px; width: ${width}px; height: ${width}px`,
      tabIndex: -1,
      onpointerenter: event => event.pointerType === "touch" || stage.point(tile),
      onpointerleave: () => stage.point(null),
      onblur: () => stage.point(null),
      onclick: event => (feature ? stage.toggle(feature) : stage.choose(tile, !event.detail)),
      onfocus: () => {
        for (const other of this.buttons.flat()) other.tabIndex = other === button ? 0 : -1
        if (button.matches(":focus-visible")) stage.point(tile)
      },
      onkeydown: event => {
        if (!ARROWS[event.key]) return
        event.preventDefault()
        const [right, down] = ARROWS[event.key]
        const column = this.buttons[clamp(tile.column + right, 0, this.buttons.length - 1)]
        column[clamp(tile.index + down, 0, column.length - 1)].focus()
      },
    })
    return button
  }

  weightAt({ offsetX: x, offsetY: y, pointerType }) {
    let [nearest, least] = [null, pointerType === "touch" ? 14 : 5]
    for (const wire of this.wires) {
      const [x0, y0, x1, y1] = wire.ends
      const away =
        Math.abs((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) / Math.hypot(x1 - x0, y1 - y0)
      if (x >= x0 && x <= x1 && away < least) [nearest, least] = [wire, away]
    }
    return nearest
  }

  // `marked` is a weight or a tile. Then only the lines that belong to it stand out.
  draw(ink, scene, frame, marked, chosen) {
    this.arrange(scene)
    const pen = blank(this.canvas, ink)
    if (frame) this.drawWires(pen, frame, marked)
    const layers = [scene.inputRows, ...(frame ? [...frame.units, [frame.answer]] : [])]
    const on = index => scene.fed.includes(scene.features[index].name)
    const tiles = layers.flatMap((layer, column) =>
      layer.map((values, index) => {
        return { values, box: this.boxes[column][index], alpha: column || on(index) ? 1 : 0.2 }
      }),
    )
    if (scene.curve) {
      for (const { values, box, alpha } of tiles) {
        const reach = 1.2 * Math.max(1, reachOf([values]))
        curve(pen, scaled(box, scene.span, [-reach, reach]), values, ink.text, 1.5, { alpha })
      }
    } else {
      if (frame) heatMaps(pen, [{ ...tiles.pop(), full: 1 }])
      heatMaps(pen, tiles)
    }
    this.boxes.forEach((boxes, column) =>
      boxes.forEach((box, index) => {
        outline(pen, box)
        this.buttons[column][index].classList.toggle("chosen", sameTile(chosen, { column, index }))
      }),
    )
    pen.font = `14px ${ink.font}`
    this.boxes[0].forEach((box, index) => {
      const y = box.y + box.height / 2
      write(pen, scene.features[index].label, box.x - 5, y, "right", on(index) ? 1 : 0.5)
    })
  }

  drawWires(pen, frame, marked) {
    const weights = this.wires.map(wire => weightOf(frame, wire))
    const full = Math.max(2, ...weights.map(Math.abs))
    const widest = this.wires.length > 100 ? 3.5 : 6
    this.wires.forEach((wire, n) => {
      const [x0, y0, x1, y1] = wire.ends
      const own = sameTile(wire, marked) && (marked.from ?? wire.from) === wire.from
      const size = Math.abs(weights[n]) / full
      const alpha = own ? 1 : (marked?.column ? 0.3 : 1) * (0.35 + 0.55 * size)
      const width = Math.max(own ? 1.5 : 0.6, widest * size)
      const colour = weights[n] ? signColour(pen, weights[n]) : pen.ink.text
      stroke(pen, colour, width, () => (pen.moveTo(x0, y0), pen.lineTo(x1, y1)), { alpha })
    })
  }
}

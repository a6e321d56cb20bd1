// What a pointer or the keyboard does on the plot: read it, add points, draw a function.

class Hand {
  place = null // in the data's coordinates
  knots = null // of a function that is being drawn

  constructor(stage) {
    this.stage = stage
    const plot = (this.plot = stage.find("#plot"))
    plot.onclick = event => this.move(event) && !this.draws && this.toggle()
    plot.onpointerdown = event => {
      if (!this.draws || event.button || !this.move(event)) return
      plot.setPointerCapture(event.pointerId)
      this.drag(this.place)
    }
    plot.onpointermove = event => {
      const before = this.place
      this.move(event)
      if (this.knots) this.drag(before)
    }
    plot.onpointerup = plot.onpointercancel = plot.onkeyup = () => this.lift()
    plot.onpointerleave = plot.onblur = () => {
      if (!this.knots) this.place = null
      stage.redraw()
    }
    plot.onkeydown = event => this.press(event)
  }

  get tool() {
    return this.stage.offers("points") && this.stage.find("[name=tool]:checked").value
  }

  get draws() {
    return this.tool === "draw"
  }

  get box() {
    return plotBox(this.plot, this.stage.scene)
  }

  // Whether the pointer is on the plot. A drawing may stray off it.
  move({ offsetX, offsetY }) {
    const place = this.box.at(offsetX, offsetY)
    const held = place.map((value, axis) => clamp(value, ...this.box.ranges[axis]))
    const inside = held.every((value, axis) => value === place[axis])
    Object.assign(this, { place: inside || this.knots ? held : null, byKey: false })
    this.stage.redraw()
    return inside
  }

  press(event) {
    const arrow = ARROWS[event.key]
    if (!arrow && event.key !== "Enter" && event.key !== " ") return
    event.preventDefault()
    const { ranges } = this.box
    const [right, down] = (this.place && arrow) || [0, 0]
    const [x, y] = this.place ?? ranges.map(([low, high]) => (low + high) / 2)
    const step = (ranges[0][1] - ranges[0][0]) / 30
    this.place = [clamp(x + right * step, ...ranges[0]), clamp(y - down * step, ...ranges[1])]
    this.byKey = true
    if (this.draws && !down) this.place[1] = this.heights[this.knotAt(this.place[0])]
    if (this.draws && down) this.drag(this.place)
    if (!this.draws && !arrow) this.toggle()
    this.stage.redraw()
  }

  // Add a point, or remove the added one that is here.
  toggle() {
    const { stage, box, tool } = this
    if (!tool) return
    const { curve, limits } = stage.scene
    const [x, y] = this.place.map(value => +clamp(value, -limits.edge, limits.edge).toFixed(2))
    const points = stage.addedPoints()
    const isHere = ([u, v]) =>
      Math.hypot(box.across(u) - box.across(x), box.up(v) - box.up(y)) < dotRadius(stage.scene) + 4
    const others = points.filter(([u, v, height]) => !isHere([u, curve ? height : v]))
    if (others.length === points.length) others.push(curve ? [x, 0, y] : [x, y, +tool])
    if (others.length > limits.added) stage.say(`You can add up to ${limits.added} points.`)
    else stage.send({ added: others.flat() })
  }

  get heights() {
    return this.knots ?? this.stage.pending.drawn ?? this.stage.scene.curve.knots
  }

  knotAt(x) {
    const [low, high] = this.stage.scene.span
    return Math.round(((x - low) / (high - low)) * (this.heights.length - 1))
  }

  // Bring the knots between two places of the pointer onto its path.
  drag([x, y]) {
    const { height } = this.stage.scene.limits
    const [first, last] = [this.knotAt(x), this.knotAt(this.place[0])]
    this.knots = [...this.heights]
    for (let knot = Math.min(first, last); knot <= Math.max(first, last); knot++) {
      const share = first === last ? 1 : (knot - first) / (last - first)
      this.knots[knot] = +clamp(y + share * (this.place[1] - y), -height, height).toFixed(2)
    }
  }

  lift() {
    if (this.knots) this.stage.send({ pattern: "drawn", drawn: this.knots })
    this.knots = null
  }

  draw(pen) {
    const { stage, box } = this
    const { scene } = stage
    const drawn = this.knots ?? stage.pending.drawn
    if (drawn) curve(pen, box, drawn, pen.ink.train, 3)
    for (const [x, y, height] of stage.addedPoints()) {
      const [across, up] = [box.across(x), box.up(scene.curve ? height : y)]
      stroke(pen, pen.ink.text, 1.5, () => MARKS.train(pen, across, up, dotRadius(scene) + 2))
      pen.fillStyle = scene.curve ? pen.ink.train : heightColour(pen.ink, height)
      if (stage.pending.added) pen.fill() // the ring soon gets its dot, as the run will meet it
    }
    if (this.place && this.byKey) {
      const [x, y] = [box.across(this.place[0]), box.up(this.place[1])]
      stroke(pen, pen.ink.text, 2, () => pen.rect(x - 8, y - 8, 16, 16))
    }
  }

  // The answer at the nearest place for which it was computed.
  reading(scene, { answer }) {
    const [low, high] = scene.span
    const side = scene.curve ? answer.length : Math.sqrt(answer.length)
    const [column, row] = this.place.map(value =>
      Math.round(((value - low) / (high - low)) * (side - 1)),
    )
    const [x, y] = [column, row].map(n => minus((low + (n * (high - low)) / (side - 1)).toFixed(2)))
    const value = answer[scene.curve ? column : (side - 1 - row) * side + column]
    const said = scene.classes ? `${Math.round(50 + 50 * value)}% blue` : minus(value.toFixed(2))
    return `At ${scene.curve ? x : `(${x}, ${y})`} the network says ${said}`
  }
}

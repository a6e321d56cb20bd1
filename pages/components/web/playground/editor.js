// Setting a weight by hand. The server draws each try; the last one becomes a setting.

class Editor {
  weight = null // the one being edited
  tried = null // all weights, from the first change until the page has taken them

  constructor(stage) {
    this.stage = stage
    this.root = stage.find("#editor")
    ;[this.which, this.number, this.slider] = this.root.querySelectorAll("select, input")
    this.which.onchange = () => {
      const from = this.which.value === "bias" ? undefined : +this.which.value
      this.open({ ...this.weight, from })
    }
    this.slider.oninput = () => this.attempt(this.slider.valueAsNumber)
    this.slider.onchange = this.slider.onpointerup = () => this.commit()
    this.number.onchange = () => {
      const { weight: most } = stage.scene.limits
      if (!(Math.abs(this.number.valueAsNumber) <= most)) {
        return stage.say(`A weight must be a number from −${most} to ${most}.`)
      }
      this.attempt(this.number.valueAsNumber)
      this.commit()
    }
    stage.find("#close").onclick = () => {
      stage.diagram.buttons[this.weight.column][this.weight.index].focus({ preventScroll: true })
      stage.choose(null)
    }
  }

  open(weight) {
    const { scene } = this.stage
    this.weight = this.stage.offers("weights") ? weight : null
    this.root.hidden = !this.weight
    if (!sameTile(weight, this.stage.enlarged)) this.stage.enlarged = null
    if (this.weight) {
      const { column, from } = weight
      const length = Math.min(scene.hidden[column - 2] ?? scene.fed.length, scene.limits.drawn)
      const sources = [...Array.from({ length }, (_, from) => from), undefined]
      const options = sources.map(
        from => new Option(sourceName(scene, { column, from }), from ?? "bias"),
      )
      this.which.replaceChildren(...options)
      this.which.value = from ?? "bias"
      this.stage.find("#editing").textContent = tileName(scene, weight)
      this.slider.max = 0
      this.shown = NaN
      this.show(this.stage.frame) // the next redraw would write over what is typed meanwhile
    }
    this.stage.redraw()
  }

  // Where the weight stands among all of them.
  place(frame) {
    const { column, index, from } = this.weight
    const [kernel, bias] = frame.layers[column - 1].starts
    const units = this.stage.scene.hidden[column - 1] ?? 1
    return from === undefined ? bias + index : kernel + from * units + index
  }

  show(frame) {
    if (!this.weight || !frame) return
    this.frame = frame // the last that did not overflow
    const { weight: most, weights } = this.stage.scene.limits
    const value = this.tried?.[this.place(frame)] ?? weightOf(frame, this.weight)
    let obstacle = ""
    if (!frame.weights.length)
      obstacle = `Only a network of up to ${weights} weights can be set by hand.`
    if (frame.weights.some(it => Math.abs(it) > most))
      obstacle = "These weights are too large to set."
    this.root.querySelector("small").textContent =
      obstacle || "A change makes this network the start of the next run."
    this.slider.disabled = this.number.disabled = Boolean(obstacle)
    if (Math.abs(value) > this.slider.max || !+this.slider.max) {
      const reach = Math.min(most, Math.max(5, Math.ceil(2 * Math.abs(value))))
      Object.assign(this.slider, { min: -reach, max: reach })
    }
    if (this.shown !== value) this.number.value = this.shown = value // not over what is being typed
    this.slider.value = value
  }

  // On a phone the plot is out of sight by now, so the editor has a copy.
  mirror(plot) {
    const copy = this.root.querySelector("canvas")
    if (!copy.clientWidth) return
    const pen = blank(copy, this.stage.ink)
    pen.drawImage(plot, 0, 0, pen.width, pen.height)
  }

  async attempt(value) {
    const { stage } = this
    this.tried ??= [...this.frame.weights]
    this.tried[this.place(this.frame)] = +value.toPrecision(4)
    this.unsent = true
    Object.assign(stage, { playing: false, following: false, enlarged: null })
    if (this.asking) return // one request at a time, so that no backlog can form
    this.asking = true
    try {
      for (let asked; this.tried && asked !== this.tried.join("_");) {
        asked = this.tried.join("_")
        const frame = await ask(stage.scene.address, { weights: asked })
        if (this.tried) stage.show(frame && { ...frame, handSet: true })
      }
    } catch (error) {
      stage.say(error.message)
    }
    this.asking = false
  }

  commit() {
    if (this.tried && this.unsent) this.stage.send({ weights: [...this.tried] })
    this.unsent = false
  }
}

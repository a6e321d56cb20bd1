// Ties the parts together: which frame is on screen, and what the visitor has changed.

const FRAME_MS = 1000 / 30
const REST_MS = 3000 // between two showings
const CALM = matchMedia("(prefers-reduced-motion: reduce)")

export default whileMounted(({ data, parentElement, setTriggerValue }) => {
  const stage = (parentElement.stage ??= new Stage(parentElement))
  stage.tell = edit => setTriggerValue("edit", edit)
  stage.update(data)
  return () => stage.close()
})

class Stage {
  pending = {} // settings that the page has yet to take
  following = true // keep to the run's latest step
  playing = false // get there frame by frame
  seen = 0 // the latest step that has been on screen

  constructor(root) {
    this.root = root
    this.element = this.find(".stage")
    this.page = root.host.closest(".stMain")
    this.diagram = new Diagram(this)
    this.editor = new Editor(this)
    this.hand = new Hand(this)
    this.resized = new ResizeObserver(() => this.fit())
    const content = root.host.closest(".stMainBlockContainer")
    for (const part of [this.element, content, this.page]) this.resized.observe(part)

    const on = (selector, handlers) => Object.assign(this.find(selector), handlers)
    const hidden = () => this.pending.hidden ?? this.scene.hidden
    on("#more", { onclick: () => this.send({ hidden: [...hidden(), hidden().at(-1) ?? 2] }) })
    on("#fewer", { onclick: () => this.send({ hidden: hidden().slice(0, -1) }) })
    on("#clear", { onclick: () => this.send({ added: [] }) })
    on("#replay", { onclick: () => this.replay() })
    on("#time", { oninput: () => this.seek(), onkeydown: event => this.nudge(event) })
    this.element.onchange = ({ target }) =>
      target.name === "view" ? this.choose(null) : this.redraw()
    this.element.onpointerdown = this.element.onkeyup = () => (this.showings = 0)
    this.element.onkeydown = event => void (event.key === "Escape" && this.choose(null))
  }

  find(selector) {
    return this.root.querySelector(selector)
  }

  offers(control) {
    return this.scene.controls.includes(control)
  }

  close() {
    this.resized.disconnect()
    this.film.ended = true
    delete this.root.stage
  }

  update(data) {
    const before = this.scene
    const labels = Object.fromEntries(data.features.map(it => [it.name, it.label]))
    const fedLabels = data.fed.map(name => labels[name])
    const scene = (this.scene = { ...data, fedLabels, inputRows: unpack(data.inputs) })
    const changed = (...names) => names.some(name => `${before?.[name]}` !== `${scene[name]}`)

    if (scene.taken === this.serial) this.forget()
    if (!before) this.find(`[name=view][value=${scene.view}]`).checked = true
    if (changed("pattern")) {
      const tool = !scene.curve ? "1" : scene.pattern === "drawn" ? "draw" : "point"
      this.find(`[name=tool][value="${tool}"]`).checked = true
    }
    if (changed("hidden", "fed", "span") || !before.curve !== !scene.curve) {
      this.editor.tried = this.pointed = null
      this.choose(null)
    }
    if (changed("film", "run")) {
      if (this.film) this.film.ended = true
      this.film = new Film(() => this.redraw())
      const playing = scene.plays && Boolean(scene.run || !CALM.matches)
      Object.assign(this, { following: true, playing, seen: 0, showings: scene.showings })
      if (!this.editor.tried) this.show(null)
      if (before && scene.plays && !scene.height) this.reveal()
    } else if (scene.reach !== before.reach && (!before.training || this.following)) {
      Object.assign(this, { following: true, playing: true })
    }
    if (scene.halted && changed("halted", "reach", "run")) this.playing = false
    this.film.follow(scene)
    this.dress()
    this.fit()
  }

  // A run may be started from further down the page.
  reveal() {
    if (this.element.getBoundingClientRect().top < 0)
      this.page.scrollTo({ top: 0, behavior: "smooth" })
  }

  dress() {
    const { scene, element } = this
    const style = getComputedStyle(element)
    const page = style.getPropertyValue("--st-background-color")
    this.ink = { ...scene.colours, text: style.color, font: style.fontFamily, page }
    for (const [name, colour] of Object.entries(scene.colours))
      element.style.setProperty(`--${name}`, colour)
    element.classList.toggle("curve", Boolean(scene.curve))
    for (const part of this.root.querySelectorAll("[data-control]"))
      part.hidden = !this.offers(part.dataset.control)
  }

  // Fill what is left of the window.
  fit() {
    const top = this.element.getBoundingClientRect().top + this.page.scrollTop
    const height = this.scene.height ?? clamp(innerHeight - top - 8, 400, 760)
    this.element.style.setProperty("--height", `${Math.floor(height)}px`)
    this.redraw()
  }

  // Changes

  // All that is pending goes again, since the page sees only the latest of several quick edits.
  send(settings) {
    const spelled = ([name, value]) => {
      const between = { hidden: "-", features: "," }[name] ?? "_"
      return [name, [value].flat().join(between) || "none"]
    }
    Object.assign(this.pending, settings)
    this.serial = Math.random()
    this.tell({
      serial: this.serial,
      settings: Object.fromEntries(Object.entries(this.pending).map(spelled)),
    })
    clearTimeout(this.patience)
    this.patience = setTimeout(() => (this.forget(), this.redraw()), 15000) // the server is gone
    this.redraw()
  }

  forget() {
    clearTimeout(this.patience)
    if (this.editor.tried && !this.editor.unsent) {
      this.editor.tried = null
      this.following = true
    }
    this.pending = {}
    this.serial = NaN
  }

  resize(layer, change) {
    const hidden = (this.pending.hidden ?? this.scene.hidden).map(
      (units, n) => units + change * (n === layer),
    )
    this.send({ hidden: hidden.filter(Boolean) })
  }

  toggle(feature) {
    if (!this.offers("features")) return
    const fed = this.pending.features ?? this.scene.fed
    const names = this.scene.features.map(it => it.name)
    const features = names.filter(name => fed.includes(name) !== (name === feature))
    if (features.length) this.send({ features })
    else this.say("A network needs at least one input.")
  }

  addedPoints() {
    const added = this.pending.added ?? this.scene.added
    return Array.from({ length: added.length / 3 }, (_, n) => added.slice(3 * n, 3 * n + 3))
  }

  say(words) {
    this.message = words
    clearTimeout(this.fading)
    this.fading = setTimeout(() => ((this.message = ""), this.redraw()), 5000)
    this.redraw()
  }

  // Looking

  point(at) {
    if (at === this.pointed) return
    this.pointed = at
    this.redraw()
  }

  choose(tile, byKey) {
    this.enlarged = tile && !sameTile(tile, this.enlarged) ? tile : null
    this.editor.open(this.enlarged && { ...tile, from: 0 })
    if (byKey && this.editor.weight) this.editor.which.focus()
  }

  // Time

  show(frame) {
    if (frame !== this.raw) this.frame = frame && developed(frame)
    this.raw = frame
    this.seen = Math.max(this.seen, frame?.step ?? 0)
    this.redraw()
  }

  goTo(frame) {
    Object.assign(this, { playing: false, following: frame === this.film.timeline.at(-1) })
    this.show(frame)
  }

  seek() {
    const [wanted, { timeline }] = [this.find("#time").valueAsNumber, this.film]
    const away = frame => Math.abs((frame.kept ? this.scene.reach + 0.1 : frame.step) - wanted)
    const nearest = timeline.reduce((best, frame) => (away(frame) < away(best) ? frame : best))
    this.goTo(wanted >= this.scene.reach ? timeline.at(-1) : nearest)
  }

  nudge(event) {
    if (!ARROWS[event.key]) return
    event.preventDefault()
    const [[right, down], { timeline }] = [ARROWS[event.key], this.film]
    this.goTo(timeline[clamp(this.placeIn(timeline) + right - down, 0, timeline.length - 1)])
  }

  placeIn(timeline) {
    const { raw } = this
    return raw
      ? timeline.findLastIndex(it => (it.kept ? raw.kept : it.step <= raw.step || raw.kept))
      : -1
  }

  get moving() {
    const { timeline } = this.film
    const further =
      this.scene.training || this.film.loading || this.placeIn(timeline) < timeline.length - 1
    return this.playing && this.following && further
  }

  replay() {
    const { timeline } = this.film
    const start = !this.moving
    if (start && this.placeIn(timeline) === timeline.length - 1) this.show(timeline[0])
    Object.assign(this, { playing: start, following: start })
    this.redraw()
  }

  showAgain() {
    const left = this.showings - 1
    this.showings = 1
    setTimeout(() => {
      if (!this.showings) return
      this.showings = left
      this.replay()
    }, REST_MS)
  }

  // Move on towards the run's latest step. True if there is further to go.
  advance(now) {
    const { timeline, loading, until } = this.film
    if (!this.following || !timeline.length) return false
    if (!this.playing) {
      if (this.raw !== timeline.at(-1)) this.show(timeline.at(-1))
      return false
    }
    const next = timeline[this.placeIn(timeline) + 1]
    if (!next && !loading && this.showings > 1) this.showAgain()
    if (!next || (loading && (next.kept || next.step > Math.max(0, until)))) return false
    if (now >= (this.due ?? 0) || !this.raw) {
      this.due = Math.max((this.due ?? 0) + FRAME_MS, now + FRAME_MS / 3)
      this.show(next)
    }
    return true
  }

  redraw() {
    this.stale = true
    this.wake()
  }

  wake() {
    this.waking ||= requestAnimationFrame(now => {
      const further = this.advance(now)
      this.waking = 0
      if (this.stale && this.element.isConnected) this.draw()
      this.stale = false
      if (further) this.wake()
    })
  }

  // Drawing

  draw() {
    const { scene, frame, ink, editor } = this
    const inside = this.find("[name=view]:checked").value === "inside" && this.offers("diagram")
    const parts = ["train", ...(this.find("#tested").checked ? ["validation", "test"] : [])]
    const tile = this.pointed && this.pointed.from === undefined ? this.pointed : this.enlarged
    const values =
      tile && (tile.column ? frame?.units[tile.column - 1] : scene.inputRows)?.[tile.index]
    const piece = scene.curve && values && tile.column && tile.column === scene.hidden.length

    this.find("#diagram").hidden = inside
    this.find("#panels").hidden = !inside
    showWords(this, inside, values && tile, values, piece)
    editor.show(frame)

    if (inside) {
      const pen = blank(this.find("#panels"), ink)
      if (frame) (scene.curve ? drawSums : drawWarps)(pen, scene, frame, parts)
    } else if (this.offers("diagram")) {
      this.diagram.draw(
        ink,
        scene,
        frame,
        this.pointed ?? editor.weight ?? this.enlarged,
        editor.weight ?? this.enlarged,
      )
    }

    const pen = blank(this.hand.plot, ink)
    this.hand.plot.classList.toggle("draws", this.hand.draws)
    if (scene.curve && values && !piece) drawUnitCurve(pen, scene, values)
    else {
      if (scene.curve) drawCurve(pen, scene, frame, parts, piece ? tile.index : undefined)
      else drawPlane(pen, scene, frame, parts, values)
      this.hand.draw(pen)
    }
    editor.mirror(this.hand.plot)

    const reached = this.film.kept && frame?.kept ? scene.reach : this.seen
    const past = this.film.timeline.filter(it => !it.kept && it.step <= reached)
    const replayed = this.film.loading ? past.filter(it => it.step <= this.film.until) : past
    const whole = scene.reels ? replayed : scene.scores
    if (this.offers("loss"))
      drawLoss(blank(this.find("#loss"), ink), scene, editor.tried ? [] : whole, frame?.step ?? 0)
  }
}

// The map of the descent page. The server draws it all; this moves the start and replays the steps.
// A start that is being moved goes over the wire (shell/wire.py), and its last place to the page.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }
const KEY_STEP = 0.1
const STEP_MS = 60 // of a replay, unless it would take longer than
const REPLAY_MS = 8000

export default whileMounted(({ data: [data], parentElement, setTriggerValue }) => {
  const root = parentElement.querySelector(".race")
  root.race ??= makeRace(root)
  root.race.receive(data, setTriggerValue)
  return root.race.close
})

function makeRace(root) {
  const [field, handle, play, slider, output] = [".field", ".start", ".play", "input", "output"].map(
    selector => root.querySelector(selector),
  )
  const drawn = {}
  let data, send, start, moving = false, dropped = [], wire, asked = null, frame = null, finger

  function draw(parts) {
    const changed = Object.entries(parts).filter(([name, markup]) => drawn[name] !== markup)
    for (const [name, markup] of changed) {
      root.querySelector(`[data-part=${name}]`).innerHTML = drawn[name] = markup
    }
    if (changed.length) pause(), reveal(data.steps)
  }

  function reveal(step) {
    slider.max = data.steps
    slider.value = step
    output.value = `Step ${step}`
    for (const path of root.querySelectorAll("[data-steps]")) {
      path.strokes ??= path.getAttribute("d").split(" ")
      path.setAttribute("d", path.strokes.slice(0, step).join(" "))
    }
  }

  function pause() {
    cancelAnimationFrame(frame)
    ;[frame, play.textContent] = [null, "Play"]
  }

  function replay() {
    const [first, began] = [slider.value % data.steps, performance.now()]
    const advance = () => {
      const step = first + (performance.now() - began) / Math.min(STEP_MS, REPLAY_MS / data.steps)
      reveal(Math.min(data.steps, Math.floor(step)))
      if (step < data.steps) frame = requestAnimationFrame(advance)
      else pause()
    }
    play.textContent = "Pause"
    advance()
  }

  function place(weights) {
    start = weights
    handle.style.left = `${50 + (50 * start[0]) / data.span}%`
    handle.style.top = `${50 - (50 * start[1]) / data.span}%`
  }

  function move(weights) {
    moving = true
    place(weights.map(w => Math.round(50 * Math.max(-data.span, Math.min(data.span, w))) / 50))
    ask()
  }

  function drop() {
    if (!moving) return
    moving = false
    dropped.push(`${start}`)
    send("start", { w1: start[0], w2: start[1] })
  }

  // One question at a time, so that no backlog can form.
  function ask() {
    if (asked || wire?.readyState !== WebSocket.OPEN) return connect()
    asked = start
    wire.send(JSON.stringify({ serial: 0, w1: start[0], w2: start[1] }))
  }

  function connect() {
    if (!data.wire || wire?.readyState <= WebSocket.OPEN) return
    asked = null
    wire = new WebSocket(new URL(data.wire, location).href.replace("http", "ws"))
    wire.onopen = () => moving && ask()
    wire.onmessage = message => {
      const current = `${asked}` === `${start}`
      asked = null
      if (moving || current) draw(...JSON.parse(message.data))
      if (moving && !current) ask()
    }
  }

  function follow({ clientX, clientY }) {
    const { left, top, width, height } = field.getBoundingClientRect()
    move([(2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height].map(w => w * data.span))
  }

  // A finger scrolls the page, unless it is on the start. A tap still places that.
  field.onpointerdown = event => {
    finger = event.pointerType === "touch" && !handle.contains(event.target)
    if (event.button || finger || !data.movable) return
    event.preventDefault()
    handle.focus({ preventScroll: true, focusVisible: false })
    handle.setPointerCapture(event.pointerId)
    if (!handle.contains(event.target)) follow(event)
  }
  field.onclick = event => finger && data.movable && (follow(event), drop())
  handle.onpointermove = event => handle.hasPointerCapture(event.pointerId) && follow(event)
  handle.onlostpointercapture = handle.onblur = drop
  handle.onkeyup = event => ARROWS[event.key] && drop()
  handle.onkeydown = event => {
    if (!ARROWS[event.key]) return
    event.preventDefault()
    move(start.map((w, axis) => w + KEY_STEP * ARROWS[event.key][axis]))
  }
  play.onclick = () => (frame === null ? replay() : pause())
  slider.oninput = () => (pause(), reveal(+slider.value))

  return {
    close: () => (pause(), wire?.close()),
    receive(given, setTriggerValue) {
      if (given.wire !== data?.wire) wire?.close()
      ;[data, send] = [given, setTriggerValue]
      handle.disabled = !data.movable
      handle.ariaLabel = data.movable ? "Start. Drag it, or move it with the arrow keys." : "Start"
      connect()
      // The page may be answering an earlier drop, with more still on their way.
      const answered = dropped.lastIndexOf(`${data.start}`)
      dropped = answered < 0 ? [] : dropped.slice(answered + 1)
      if (moving || dropped.length) return
      place(data.start)
      draw(data.parts)
    },
  }
}

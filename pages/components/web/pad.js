// The drawing pad. It sends the whole drawing, and sends again only once that was answered,
// so no backlog can build up and the last answer belongs to the last drawing.
// While the pen is down it goes over the wire (shell/wire.py) if that is open, else to the page.
const RESEND_MS = 1500
const WIRE_MS = 40 // between drawings, at least
const UNDO_STEPS = 200

export default whileMounted(({ data, parentElement, setStateValue }) => {
  const canvas = parentElement.querySelector("canvas")
  canvas.pad ??= makePad(canvas, parentElement, data)
  canvas.pad.receive(data, setStateValue)
  return canvas.pad.close
})

// Give `parent` so many children, and update each. Those that stay keep their focus.
function fill(parent, count, tag, update) {
  while (parent.children.length > count) parent.lastChild.remove()
  while (parent.children.length < count) parent.append(document.createElement(tag))
  ;[...parent.children].forEach(update)
}

function makePad(canvas, root, first) {
  const { side, pen, mostPoints } = first
  const context = canvas.getContext("2d")
  context.scale(canvas.width / side, canvas.height / side)
  Object.assign(context, { strokeStyle: "#fff", lineWidth: pen })
  context.lineCap = context.lineJoin = "round"
  const backdrop = Object.assign(new Image(), { onload: () => (paint(), showFound(found)) })
  const [boxes, picks, refusal] = ["#boxes", "#picks", "#refusal"].map(id => root.querySelector(id))
  let strokes = [], sample = null, pointer = null, upload = first.upload
  let earlier = [], found = null, frames = []
  let serial = first.answered, sent = serial, answered = serial, send, timer
  let wire, wireAddress, wired = serial, wireBusy = false
  const onWire = () => pointer !== null && wire?.readyState === WebSocket.OPEN

  function trace(points) {
    context.beginPath()
    context.moveTo(points[0][0] + 0.01, points[0][1])
    for (const [x, y] of points) context.lineTo(x, y)
    context.stroke()
  }

  function paint() {
    context.clearRect(0, 0, side, side)
    context.imageSmoothingEnabled = Boolean(upload) // a test digit shows its pixels
    if (backdrop.getAttribute("src")) context.drawImage(backdrop, ...sheet().map(at => at * side))
    strokes.forEach(trace)
  }

  // The left, top, width and height of what was read, as shares of the pad.
  function sheet() {
    const shape = (backdrop.getAttribute("src") && backdrop.width / backdrop.height) || 1
    const [width, height] = [Math.min(1, shape), Math.min(1, 1 / shape)]
    return [(1 - width) / 2, (1 - height) / 2, width, height]
  }

  // A frame around each mark, and a button that picks it.
  function showFound(next) {
    if (next?.serial < found?.serial) return
    found = next
    const [x, y, width, height] = sheet(), marks = found?.boxes ?? []
    const margin = (upload ? 3 : pen / 2 + 3) / side
    frames = marks.map(({ box: [left, top, right, bottom] }) => [
      x + left * width - margin, y + top * height - margin,
      (right - left) * width + 2 * margin, (bottom - top) * height + 2 * margin,
    ])
    fill(boxes, marks.length, "div", (box, index) => {
      const [left, top, width, height] = frames[index].map(share => `${100 * share}%`)
      Object.assign(box.style, { left, top, width, height })
      box.classList.toggle("picked", index === found.picked)
      box.classList.toggle("high", frames[index][1] < 0.05)
      fill(box, 1, "span", label => (label.textContent = marks[index].sign))
    })
    fill(picks, marks.length > 1 ? marks.length : 0, "button", (button, index) => {
      const { sign, line } = marks[index]
      Object.assign(button, { textContent: sign, ariaLabel: `Mark ${index + 1}: ${sign}` })
      button.style.gridColumnStart = line !== marks.at(index - 1).line ? 1 : "auto"
      button.ariaPressed = index === found.picked
      button.onclick = () => pick(index)
    })
  }

  function pick(index) {
    send("picked", [serial, upload, index])
  }

  function setBackdrop(source) {
    if (!source) backdrop.removeAttribute("src")
    else if (source !== backdrop.getAttribute("src")) backdrop.src = source
    paint()
  }

  function flush() {
    timer = clearTimeout(timer)
    if (answered === serial || onWire()) return
    sent = serial
    send("drawing", { strokes, sample, serial })
    timer = setTimeout(flush, RESEND_MS) // in case the connection dropped it
  }

  function tell() {
    if (!onWire()) return void (timer || flush())
    if (wireBusy || wired === serial) return
    ;[wireBusy, wired, wire.sentAt] = [true, serial, performance.now()]
    wire.send(JSON.stringify({ strokes, serial }))
  }

  window.askPenAgain = () => onWire() && ((wired = null), tell())

  function hangUp() {
    if (wire) wire.onclose = wire.onmessage = null
    wire?.close()
    ;[wire, wireBusy] = [null, false]
  }

  function connect() {
    if (wire || !wireAddress) return
    wire = new WebSocket(new URL(wireAddress, location).href.replace("http", "ws"))
    wire.onclose = () => (hangUp(), tell())
    wire.onmessage = ({ data }) => {
      const [marks, ...figures] = JSON.parse(data)
      showFound(marks)
      for (const figure of figures) window.penFigures?.[figure.key]?.(figure)
      setTimeout(() => ((wireBusy = false), tell()), wire.sentAt + WIRE_MS - performance.now())
    }
  }

  function changed() {
    canvas.dataset.serial = serial += 1
    tell()
  }

  function remember() {
    earlier = [...earlier.slice(-UNDO_STEPS), [[...strokes], sample]]
  }

  // Whatever was shown of a picture, or of another drawing, goes at once.
  function wipe() {
    ;[upload, refusal.textContent] = ["", ""]
    setBackdrop(null)
    showFound({ serial: serial + 1 })
  }

  function replace(nextStrokes, nextSample = null) {
    ;[strokes, sample] = [nextStrokes, nextSample]
    wipe()
    changed()
  }

  function start(nextSample) {
    if (strokes.length || sample !== null) remember()
    replace([], nextSample)
  }

  function shares(event) {
    const box = canvas.getBoundingClientRect()
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]
  }

  function addPoint(event) {
    const place = share => Math.round(10 * side * Math.min(1, Math.max(0, share))) / 10
    const [x, y] = shares(event).map(place)
    const last = strokes.at(-1).at(-1)
    const points = strokes.reduce((sum, stroke) => sum + stroke.length, 0)
    if (last && (points >= mostPoints || Math.hypot(x - last[0], y - last[1]) < 1)) return
    strokes.at(-1).push([x, y])
    trace(strokes.at(-1).slice(-2))
    changed()
  }

  canvas.onpointerdown = event => {
    if (pointer !== null || event.button !== 0) return
    const [x, y] = shares(event)
    const hit = frames.findIndex(([l, t, w, h]) => l < x && x < l + w && t < y && y < t + h)
    if (upload && frames.length > 1 && hit >= 0) return pick(hit)
    pointer = event.pointerId
    canvas.setPointerCapture(pointer)
    connect()
    remember()
    if (!strokes.length) wipe()
    sample = null
    strokes.push([])
    addPoint(event)
  }
  canvas.onpointermove = event => event.pointerId === pointer && strokes.length && addPoint(event)
  canvas.onlostpointercapture = event => {
    if (event.pointerId === pointer) pointer = null
    tell()
  }
  root.querySelector("#sample").hidden = Boolean(first.bare)
  root.querySelector("#undo").onclick = () => replace(...(earlier.pop() ?? [strokes.slice(0, -1)]))
  root.querySelector("#clear").onclick = () => start(null)
  root.querySelector("#sample").onclick = () => start(Math.floor(Math.random() * 1e6))

  return {
    close: () => ((timer = clearTimeout(timer)), hangUp()),
    receive(data, setStateValue) {
      send = setStateValue
      answered = data.answered
      if (data.wire !== wireAddress) {
        wireAddress = data.wire
        hangUp()
        connect()
      }
      if (answered === serial && !first.bare) {
        if (data.upload && data.upload !== upload) {
          if (strokes.length) remember()
          ;[strokes, sample] = [[], null]
          canvas.parentElement.scrollIntoView({ block: "nearest", behavior: "smooth" })
        }
        if (upload && !data.upload) return replace([]) // the server has let go of the picture
        ;[upload, refusal.textContent] = [data.upload, data.refusal]
        setBackdrop(data.backdrop)
        showFound(data.found)
      }
      if (answered === sent || !timer) flush() // a new session has to be sent the drawing again
    },
  }
}

// The drawing pad. It sends the whole drawing, and sends again only once that was answered,
// so no backlog can build up and the last answer belongs to the last drawing.
// While the pen is down it goes over the wire (draw/wire.py) if that is open, else to the page.
const RESEND_MS = 1500
const WIRE_MS = 40 // between drawings, at least

export default function ({ data, parentElement, setStateValue }) {
  const canvas = parentElement.querySelector("canvas")
  canvas.pad ??= makePad(canvas, parentElement, data)
  canvas.pad.receive(data, setStateValue)
  return canvas.pad.close
}

function makePad(canvas, root, first) {
  const { side, pen, mostPoints } = first
  const context = canvas.getContext("2d")
  context.scale(canvas.width / side, canvas.height / side)
  Object.assign(context, { imageSmoothingEnabled: false, strokeStyle: "#fff", lineWidth: pen })
  context.lineCap = context.lineJoin = "round"
  const backdrop = Object.assign(new Image(), { onload: paint })
  let strokes = [], sample = null, pointer = null, upload = first.upload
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
    if (backdrop.getAttribute("src")) context.drawImage(backdrop, 0, 0, side, side)
    strokes.forEach(trace)
  }

  function setBackdrop(source) {
    if (source) backdrop.src = source
    else backdrop.removeAttribute("src")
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
      for (const figure of JSON.parse(data)) window.penFigures?.[figure.key]?.(figure)
      setTimeout(() => ((wireBusy = false), tell()), wire.sentAt + WIRE_MS - performance.now())
    }
  }

  function changed() {
    canvas.dataset.serial = serial += 1
    tell()
  }

  function replace(nextStrokes, nextSample = null) {
    ;[strokes, sample] = [nextStrokes, nextSample]
    setBackdrop(null)
    changed()
  }

  function addPoint(event) {
    const box = canvas.getBoundingClientRect()
    const place = share => Math.round(10 * side * Math.min(1, Math.max(0, share))) / 10
    const x = place((event.clientX - box.left) / box.width)
    const y = place((event.clientY - box.top) / box.height)
    const last = strokes.at(-1).at(-1)
    const points = strokes.reduce((sum, stroke) => sum + stroke.length, 0)
    if (last && (points >= mostPoints || Math.hypot(x - last[0], y - last[1]) < 1)) return
    strokes.at(-1).push([x, y])
    trace(strokes.at(-1).slice(-2))
    changed()
  }

  canvas.onpointerdown = event => {
    if (pointer !== null || event.button !== 0) return
    pointer = event.pointerId
    canvas.setPointerCapture(pointer)
    connect()
    sample = null
    setBackdrop(null)
    strokes.push([])
    addPoint(event)
  }
  canvas.onpointermove = event => event.pointerId === pointer && strokes.length && addPoint(event)
  canvas.onlostpointercapture = event => {
    if (event.pointerId === pointer) pointer = null
    tell()
  }
  root.querySelector("#sample").hidden = Boolean(first.bare)
  root.querySelector("#undo").onclick = () => replace(strokes.slice(0, -1))
  root.querySelector("#clear").onclick = () => replace([])
  root.querySelector("#sample").onclick = () => replace([], Math.floor(Math.random() * 1e6))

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
      if (data.upload !== upload) {
        ;[upload, strokes] = [data.upload, []]
        if (!upload) replace([]) // the server has let go of the picture
      }
      if (answered === serial && data.backdrop) setBackdrop(data.backdrop)
      if (answered === sent || !timer) flush() // a new session has to be sent the drawing again
    },
  }
}

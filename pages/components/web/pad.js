// The drawing pad. It sends the whole drawing, and sends again only once that was answered,
// so no backlog can build up and the last answer belongs to the last drawing.
const RESEND_MS = 1500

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
  const backdrop = Object.assign(new Image(), { onload: paint })
  let strokes = [], sample = null, pointer = null, upload = first.upload
  let serial = first.answered, sent = serial, answered = serial, send, timer

  function paint() {
    context.clearRect(0, 0, side, side)
    Object.assign(context, { imageSmoothingEnabled: false, strokeStyle: "#fff", lineWidth: pen })
    context.lineCap = context.lineJoin = "round"
    if (!strokes.length && backdrop.getAttribute("src")) context.drawImage(backdrop, 0, 0, side, side)
    for (const stroke of strokes) {
      context.beginPath()
      context.moveTo(stroke[0][0] + 0.01, stroke[0][1])
      for (const [x, y] of stroke) context.lineTo(x, y)
      context.stroke()
    }
  }

  function flush() {
    clearTimeout(timer)
    if (answered === serial) return
    sent = serial
    send("drawing", { strokes, sample, serial })
    timer = setTimeout(flush, RESEND_MS) // in case the connection dropped it
  }

  function change(nextStrokes, nextSample = null) {
    ;[strokes, sample] = [nextStrokes, nextSample]
    canvas.dataset.serial = serial += 1
    backdrop.removeAttribute("src")
    paint()
    if (answered === sent) flush()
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
    change(strokes)
  }

  canvas.onpointerdown = event => {
    if (pointer !== null || event.button !== 0) return
    pointer = event.pointerId
    canvas.setPointerCapture(pointer)
    strokes.push([])
    addPoint(event)
  }
  canvas.onpointermove = event => event.pointerId === pointer && strokes.length && addPoint(event)
  canvas.onlostpointercapture = event => {
    if (event.pointerId === pointer) pointer = null
  }
  root.querySelector("#undo").onclick = () => change(strokes.slice(0, -1))
  root.querySelector("#clear").onclick = () => change([])
  root.querySelector("#sample").onclick = () => change([], Math.floor(Math.random() * 1e6))

  return {
    close: () => clearTimeout(timer),
    receive(data, setStateValue) {
      send = setStateValue
      answered = data.answered
      if (data.upload !== upload) [upload, strokes] = [data.upload, []]
      if (answered === serial && data.backdrop) backdrop.src = data.backdrop
      else backdrop.removeAttribute("src")
      paint()
      if (answered === sent) flush()
    },
  }
}

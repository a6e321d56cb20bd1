// Drawing on a canvas. A box is {x, y, width, height} in CSS pixels.

const clamp = (value, low, high) => Math.min(high, Math.max(low, value))
const reachOf = rows => Math.max(...rows.flatMap(row => [-row.low, row.high]))
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`
const minus = value => String(value).replace("-", "−")

function figure(value, digits = 3) {
  const size = Math.abs(value)
  const far = size && (size < 1e-4 || size >= 10 ** digits)
  return minus(far ? value.toExponential(1) : value.toPrecision(digits))
}

// The canvas's context, cleared and as sharp as the screen.
function blank(canvas, ink) {
  const { clientWidth: width, clientHeight: height } = canvas
  const sharpness = Math.min(2, devicePixelRatio)
  const size = { width: Math.round(width * sharpness), height: Math.round(height * sharpness) }
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size)
  const pen = canvas.getContext("2d")
  pen.setTransform(sharpness, 0, 0, sharpness, 0, 0)
  pen.clearRect(0, 0, width, height)
  return Object.assign(pen, { ink, width, height, font: `12px ${ink.font}`, lineJoin: "round" })
}

// A box with a range of values along each side.
function scaled(box, [left, right], [bottom, top]) {
  return {
    ...box,
    ranges: [
      [left, right],
      [bottom, top],
    ],
    across: value => box.x + ((value - left) / (right - left)) * box.width,
    up: value => box.y + ((top - value) / (top - bottom)) * box.height,
    at: (x, y) => [
      left + ((x - box.x) / box.width) * (right - left),
      top - ((y - box.y) / box.height) * (top - bottom),
    ],
  }
}

function stroke(pen, colour, width, trace, { alpha = 1, dash = [] } = {}) {
  pen.beginPath()
  trace()
  pen.setLineDash(dash)
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha }).stroke()
  pen.globalAlpha = 1
  pen.setLineDash([])
}

function write(pen, text, x, y, textAlign = "center", globalAlpha = 0.8) {
  Object.assign(pen, { fillStyle: pen.ink.text, textBaseline: "middle", textAlign, globalAlpha })
  const rightmost = textAlign === "center" ? pen.width - pen.measureText(text).width / 2 : x
  pen.fillText(text, Math.min(x, rightmost), y)
  pen.globalAlpha = 1
}

function outline(pen, box) {
  stroke(pen, pen.ink.text, 1, () => pen.rect(box.x, box.y, box.width, box.height), { alpha: 0.35 })
}

function within(pen, box, draw) {
  pen.save()
  pen.beginPath()
  pen.rect(box.x, box.y, box.width, box.height)
  pen.clip()
  draw()
  pen.restore()
  outline(pen, box)
}

function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4))
  const step = power * [1, 2, 5, 10].find(lead => (high - low) / (lead * power) <= 6)
  const first = Math.ceil(low / step)
  const length = Math.floor(high / step + 1e-9) - first + 1
  return Array.from({ length }, (_, i) => +((first + i) * step).toPrecision(6))
}

function axes(pen, box, [across, up]) {
  const [bottom, middle] = [box.y + box.height, box.y + box.height / 2]
  for (const tick of ticks(...box.ranges[0])) write(pen, minus(tick), box.across(tick), bottom + 9)
  for (const tick of ticks(...box.ranges[1]))
    write(pen, minus(tick), box.x - 4, box.up(tick), "right")
  write(pen, across, box.x + box.width / 2, bottom + 23)
  write(pen, up, 0, middle - 16, "left")
}

// Heights that are evenly spread over the box's width.
function curve(pen, box, heights, colour, width, options) {
  const x = i => box.x + (box.width * i) / (heights.length - 1)
  const y = height => clamp(box.up(height), -1e4, 1e4)
  stroke(pen, colour, width, () => heights.forEach((it, i) => pen.lineTo(x(i), y(it))), options)
}

const channels = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16))
const sheet = document.createElement("canvas")

// Each of `maps` is {values, box, alpha, full}: a square lattice, blue at `full` and orange at
// minus that. They go through one sheet, since each change of it costs a copy.
function heatMaps(pen, maps) {
  const side = Math.sqrt(maps[0].values.length)
  const image = new ImageData(side, side * maps.length)
  const [pixels, signs] = [image.data, [pen.ink.negative, pen.ink.positive].map(channels)]
  let at = 0
  for (const { values, alpha = 1, full = Math.max(1, reachOf([values])) } of maps) {
    for (const value of values) {
      const colour = signs[+(value > 0)]
      for (let channel = 0; channel < 3; channel++) pixels[at++] = colour[channel]
      pixels[at++] = 255 * alpha * Math.min(1, Math.abs(value) / full)
    }
  }
  Object.assign(sheet, { width: side, height: image.height })
    .getContext("2d")
    .putImageData(image, 0, 0)
  maps.forEach(({ box }, n) => {
    pen.drawImage(
      sheet,
      0.5,
      n * side + 0.5,
      side - 1,
      side - 1,
      box.x,
      box.y,
      box.width,
      box.height,
    )
  })
}

// The line where a square lattice's values change sign, by marching squares.
function zeroLine(pen, box, values) {
  const side = Math.sqrt(values.length)
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
    [0, 0],
  ]
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      for (let edge = 0, crossings = 0; edge < 4; edge++) {
        const from = corners[edge],
          to = corners[edge + 1]
        const a = values[(row + from[1]) * side + column + from[0]]
        const b = values[(row + to[1]) * side + column + to[0]]
        if (a > 0 === b > 0) continue
        const share = a / (a - b)
        pen[crossings++ % 2 ? "lineTo" : "moveTo"](
          box.x + ((column + from[0] + share * (to[0] - from[0])) * box.width) / (side - 1),
          box.y + ((row + from[1] + share * (to[1] - from[1])) * box.height) / (side - 1),
        )
      }
    }
  }
}

function heightColour(ink, height) {
  const strength = Math.min(1, Math.round(4 * Math.abs(height)) / 4)
  const full = channels(height > 0 ? ink.positive : ink.negative)
  return `rgb(${full.map(channel => Math.round(204 + strength * (channel - 204)))})`
}

const MARKS = {
  train(pen, x, y, r) {
    pen.moveTo(x + r, y)
    pen.arc(x, y, r, 0, 2 * Math.PI)
  },
  test: (pen, x, y, r) => pen.rect(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r),
  validation(pen, x, y, r) {
    pen.moveTo(x - 1.3 * r, y)
    for (const [right, down] of [
      [0, -1],
      [1, 0],
      [0, 1],
    ])
      pen.lineTo(x + 1.3 * r * right, y + 1.3 * r * down)
    pen.closePath()
  },
}

// The rows of some `parts` of the data, at `xs` and `ys`.
function dots(pen, box, scene, parts, [xs, ys], radius) {
  for (const part of parts) {
    for (let row = scene.rows[part][0]; row < scene.rows[part][1]; row++) {
      const height = scene.points[2][row]
      const own = pen.ink[part === "train" ? "train" : "test"]
      pen.beginPath()
      MARKS[part](
        pen,
        box.across(xs[row]),
        box.up(ys[row]),
        radius * (scene.exact && part !== "train" ? 0.6 : 1),
      )
      pen.fillStyle = scene.curve ? own : heightColour(pen.ink, height)
      pen.fill()
      if (radius < 2.5) continue
      Object.assign(pen, {
        strokeStyle: part === "train" ? pen.ink.page : pen.ink.text,
        lineWidth: 0.8,
      }).stroke()
    }
  }
}

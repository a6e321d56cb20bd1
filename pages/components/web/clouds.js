// Each layer's map of the test digits. Pointing at a dot shows its digit, and rings it in all maps.
const KEYS = { ArrowLeft: -1, ArrowRight: 1 }

export default whileMounted(({ data: [{ markup, places, labels, strip }], parentElement }) => {
  const [root, panels, tip] = [".clouds", ".panels", ".tip"].map(name => parentElement.querySelector(name))
  const [digit, label] = tip.children
  if (root.markup !== markup) {
    panels.innerHTML = root.markup = markup
    digit.style.backgroundImage = `url(${strip})`
    tip.hidden = true
  }
  const maps = [...panels.querySelectorAll("svg")]
  const rings = maps.map(map => map.querySelector("circle"))

  function show(row, layer) {
    root.row = row
    rings.forEach((ring, n) => {
      const [cx, cy] = places[n][row]
      for (const pair of Object.entries({ cx, cy, visibility: "visible" })) ring.setAttribute(...pair)
    })
    const [dot, box] = [rings[layer], root].map(element => element.getBoundingClientRect())
    Object.assign(tip.style, { left: `${dot.x + dot.width / 2 - box.x}px`, top: `${dot.y - box.y}px` })
    digit.style.backgroundPositionY = `${(100 * row) / (labels.length - 1)}%`
    label.textContent = `Label ${labels[row]}`
    tip.hidden = false
  }

  function hide() {
    tip.hidden = true
    for (const ring of rings) ring.setAttribute("visibility", "hidden")
  }

  maps.forEach((map, layer) => {
    map.onpointermove = map.onclick = event => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse())
      const distances = places[layer].map(([across, down]) => Math.hypot(across - x, down - y))
      show(distances.indexOf(Math.min(...distances)), layer)
    }
  })
  root.onpointerleave = root.onblur = hide
  root.onkeydown = ({ key }) => {
    if (KEYS[key]) show(((root.row ?? -1) + KEYS[key] + labels.length) % labels.length, 0)
  }
})

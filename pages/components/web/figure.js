// Shows markup that the server rendered. If only values changed, the same elements stay.
// A figure with a `serial` answers that drawing, and the pad may bring it the next by itself.
export default whileMounted(({ data, parentElement, setTriggerValue }) => {
  parentElement.host.onclick = event => {
    const picked = event.composedPath().find(element => element.dataset?.pick !== undefined)
    if (picked) setTriggerValue("picked", picked.dataset.pick)
  }
  show(parentElement, data)
  if (!data.key) return
  ;(window.penFigures ??= {})[data.key] = next => show(parentElement, next)
  window.askPenAgain?.() // the page knows nothing of a stroke that is still being drawn
})

function show(root, given) {
  const data = (root.latest = given.serial < root.latest?.serial ? root.latest : given)
  const template = document.createElement("template") // in which pictures are not decoded
  template.innerHTML = `<div class="figure">${data.markup}</div>`
  const [shown, next] = [root.querySelector(".figure"), template.content.firstChild]
  if (shown) update(shown, next)
  else root.append(next)
  if (data.metric) setMetric(root.host.closest(".stHorizontalBlock"), data.metric)
}

// The metric in the same row. Its text node stays the one that Streamlit made, and will update.
function setMetric(row, value) {
  const shown = row?.querySelector("[data-testid=stMetricValue]")
  const text = shown && document.createTreeWalker(shown, NodeFilter.SHOW_TEXT).nextNode()
  shown?.style.setProperty("--signs", value.length) // a long answer is set smaller
  if (text && text.nodeValue !== value) text.nodeValue = value
}

function update(shown, next) {
  if (shown.isEqualNode(next)) return
  const alike =
    shown.nodeName === next.nodeName &&
    shown.childNodes.length === next.childNodes.length &&
    shown.attributes?.length === next.attributes?.length
  if (!alike) return shown.replaceWith(next)
  if (!next.attributes) return void (shown.nodeValue = next.nodeValue)
  for (const { name, value } of next.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value)
  }
  const children = [...shown.childNodes]
  ;[...next.childNodes].forEach((child, index) => update(children[index], child))
}

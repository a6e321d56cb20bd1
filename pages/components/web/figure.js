// Shows markup that the server rendered. If only values changed, the same elements stay.
export default function ({ data, parentElement }) {
  const next = document.createElement("div")
  next.className = "figure"
  next.innerHTML = data.markup
  const shown = parentElement.querySelector(".figure")
  if (shown) update(shown, next)
  else parentElement.append(next)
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

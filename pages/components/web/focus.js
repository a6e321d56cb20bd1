// A button that goes or is disabled takes the keyboard's focus with it. This hands the focus to
// the nearest part of the page that is still there, from which Tab carries on.
export default function () {
  if (window.keepsFocus) return
  window.keepsFocus = true
  let path = []
  addEventListener("focusin", event => (path = event.composedPath().filter(it => it instanceof Element)))
  addEventListener("pointerdown", () => (path = []), true)
  const rescue = () => {
    const [held, ...around] = path
    const adrift = [document.body, held].includes(document.activeElement)
    if (!held || !adrift || (held.isConnected && !held.disabled)) return
    const part = around.find(it => it.isConnected && it.matches(".stVerticalBlock, .stHorizontalBlock"))
    path = []
    if (!part) return
    part.tabIndex = -1
    part.style.outline = "none"
    part.focus({ preventScroll: true })
  }
  new MutationObserver(rescue).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] })
}

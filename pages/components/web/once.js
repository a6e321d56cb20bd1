// A second click, from a double click or from impatience, would undo Pause, or open a page twice.
// So on such a button it counts only if the button has changed, and the click is a new one.
const BUTTONS = '.st-key-steer-Pause button, [class*="st-key-once-"] button'
const PATIENCE = 10_000 // ms, in case the first was lost

export default function () {
  if (window.guardsClicks) return
  window.guardsClicks = true
  let until = 0
  const guard = event => {
    const button = event.target.closest?.(BUTTONS)
    if (!button) return
    if (event.timeStamp < until || event.detail > 1) return event.stopPropagation()
    const label = button.textContent
    const answered = new MutationObserver(() => {
      if (button.isConnected && !button.disabled && button.textContent === label) return
      answered.disconnect()
      until = 0
    })
    answered.observe(document.body, { subtree: true, childList: true, characterData: true, attributeFilter: ["disabled"] })
    until = event.timeStamp + PATIENCE
  }
  addEventListener("click", guard, true)
  addEventListener("popstate", event => event.isTrusted && (until = 0))
}

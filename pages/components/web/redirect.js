// Goes to another page in one step of the history. `st.switch_page` takes two, and the first
// pairs the old page with the new one's settings.
export default function ({ data }) {
  if (window.lastRedirect === data.id) return
  window.lastRedirect = data.id
  if (window.wentBack && !data.replace) return // the visitor gave up waiting
  history[data.replace ? "replaceState" : "pushState"]({}, "", data.url)
  dispatchEvent(new PopStateEvent("popstate"))
}

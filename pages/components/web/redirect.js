// Goes to another page in one step of the history. `st.switch_page` takes two, and the first
// pairs the old page with the new one's settings.
export default function ({ data }) {
  if (window.lastRedirect === data.id) return
  window.lastRedirect = data.id
  if (window.gaveUp && !data.replace) return // see visitor.js; `replace` answers a link, not a press
  history[data.replace ? "replaceState" : "pushState"]({}, "", data.url)
  dispatchEvent(new PopStateEvent("popstate"))
}

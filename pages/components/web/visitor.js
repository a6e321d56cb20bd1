// Keeps the visitor's id in this browser, and the page in touch with its server.
export default function ({ data, setStateValue, setTriggerValue }) {
  const id = keptId(data.id)
  if (id !== data.id) setStateValue("id", id)
  document.documentElement.dataset.recognised = "" // see frame.css

  // Streamlit may reconnect to a new session without running the page, which then stays dead.
  const app = document.querySelector(".stApp")
  const connection = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true)
  })
  connection.observe(app, { attributeFilter: ["data-test-connection-state"] })
  addEventListener("click", stayPut, true)
  for (const type of ["click", "popstate"]) addEventListener(type, noteGivingUp, true)
  if (window === parent) addEventListener("message", dropEcho, true)
  return () => connection.disconnect()
}

// The first session's id becomes the lasting one. False if the browser will keep nothing.
function keptId(offered) {
  try {
    if (!/^[0-9a-f]{32}$/.test(localStorage.mlpPlaygroundVisitor)) {
      localStorage.mlpPlaygroundVisitor = offered
    }
    return localStorage.mlpPlaygroundVisitor
  } catch {
    return false
  }
}

// Streamlit reports each script run to its host. With no host it hears itself, and then spends
// milliseconds on checking the sender.
function dropEcho(event) {
  const echo = event.source === window && event.data?.type === "SCRIPT_RUN_STATE_CHANGED"
  if (echo) event.stopImmediatePropagation()
}

// For redirect.js: whether the visitor has gone elsewhere since they last pressed a button.
function noteGivingUp(event) {
  if (event.target.closest?.(".stButton")) window.gaveUp = false
  else if (event.type === "popstate" && event.isTrusted) window.gaveUp = true
}

// The top bar's link to the present page leads nowhere new.
function stayPut(event) {
  const href = event.target.closest?.(".st-key-top-bar a")?.getAttribute("href")
  if (href === undefined) return
  if (new URL(href || ".", location).pathname !== location.pathname) return void (window.gaveUp = true)
  event.preventDefault()
  event.stopPropagation()
}

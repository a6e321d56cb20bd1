// For a script that works on its part of the page. `update` may return how to close the part.
// Streamlit calls a script once it has loaded, even if its part has gone meanwhile, and closes a
// part that is still there if a second update overtook the first.
function whileMounted(update) {
  return call => {
    const part = call.parentElement
    if (part.isConnected) part.closing = update(call) ?? part.closing
    return () => {
      if (part.isConnected) return
      part.closing?.()
      delete part.closing
    }
  }
}

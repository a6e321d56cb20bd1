// Streamlit's own copy buttons go with its tables' export, which this app has to switch off.
export default whileMounted(({ data, parentElement }) => {
  const button = parentElement.querySelector("button")
  button.textContent = data.label
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(data.text)
      button.textContent = "Copied"
    } catch {
      button.textContent = "Not allowed here: select the text and copy it"
    }
    setTimeout(() => (button.textContent = data.label), 3000)
  }
})

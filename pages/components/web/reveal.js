// On a phone the monitor lies below the controls, so a run that has just started is scrolled to.
export default whileMounted(({ data, parentElement }) => {
  const monitor = parentElement.host.closest(".st-key-monitor")
  if (data && monitor.getBoundingClientRect().top > innerHeight / 2) {
    monitor.style.scrollMarginTop = "4rem"
    monitor.scrollIntoView({ behavior: "smooth" })
  }
})

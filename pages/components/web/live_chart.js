// A line chart that keeps the visitor's zoom while its data changes.
const CONFIG = {
  responsive: true,
  displaylogo: false,
  showTips: false,
  modeBarButtons: [["zoomIn2d", "zoomOut2d", "autoScale2d"]],
}

export default function ({ data, parentElement }) {
  const chart = parentElement.querySelector(".live-chart")
  chart.style.height = `${data.height}px`
  chart.setAttribute("aria-label", data.alt)
  chart.latest = data
  // Redrawing would cut a zoom gesture short, so it waits until the button is up.
  chart.onpointerdown = () => {
    chart.held = true
    const release = () => setTimeout(() => ((chart.held = false), draw(chart)), 50)
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, release, { once: true })
  }
  // Plotly is large, so it is fetched only once the rest of the page has had time to appear.
  window.plotlyLoaded ??= new Promise(onload => {
    const script = Object.assign(document.createElement("script"), { src: data.script, onload })
    setTimeout(() => document.head.append(script), data.traces.length ? 0 : 400)
  })
  window.plotlyLoaded.then(() => draw(chart))
  return () => window.Plotly?.purge(chart)
}

function draw(chart) {
  const style = getComputedStyle(chart)
  const color = style.getPropertyValue("--st-text-color")
  const wanted = color + JSON.stringify(chart.latest)
  if (chart.held || !chart.isConnected || chart.drawn === wanted) return
  chart.drawn = wanted
  const { traces, x, y, revision, height } = structuredClone(chart.latest)
  const axis = { gridcolor: "#8883", zeroline: false, exponentformat: "power", minexponent: 6, nticks: 7 }
  Plotly.react(chart, traces, {
    height,
    uirevision: revision,
    xaxis: { ...axis, ...x },
    yaxis: { ...axis, ...y, ...(y.type === "log" && { minexponent: 3, exponentformat: "e" }) },
    font: { color, family: style.getPropertyValue("--st-font"), size: 12 },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    modebar: { bgcolor: "#0000", color: "#888", activecolor: color, orientation: "v" },
    margin: { l: 66, r: 24, t: 28, b: 42 },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // let a finger scroll
  }, CONFIG)
}

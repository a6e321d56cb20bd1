// A Plotly chart in the page's theme. It updates in place, and so keeps the visitor's zoom.
const CONFIG = {
  responsive: true,
  displaylogo: false,
  showTips: false,
  typesetMath: false,
  modeBarButtons: [["zoomIn2d", "zoomOut2d", "autoScale2d"]],
}
const AXIS = { gridcolor: "#8883", zeroline: false, automargin: true, exponentformat: "e", minexponent: 6 }

export default whileMounted(({ data: [data], parentElement, setTriggerValue }) => {
  const chart = parentElement.querySelector(".chart")
  if (!data.traces) { // there is nothing to draw yet
    chart?.remove()
    return void loadPlotly(data.script, false)
  }
  chart.style.height = `${data.layout.height}px`
  chart.setAttribute("aria-label", data.alt)
  chart.latest = data
  chart.pick = ({ points: [point] }) => {
    if (data.pickable && point.curveNumber === 0) setTriggerValue("picked", point.pointNumber)
  }
  // Redrawing would cut a zoom gesture short, so it waits until the button is up.
  chart.onpointerdown = () => {
    chart.held = true
    const release = () => setTimeout(() => ((chart.held = false), drawSoon(chart)), 50)
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, release, { once: true })
  }
  loadPlotly(data.script, data.traces.length > 0).then(() => drawSoon(chart))
  return () => window.Plotly?.purge(chart)
})

// Plotly is large, so unless it is needed now, the rest of the page appears first.
function loadPlotly(src, now) {
  return (window.plotlyLoaded ??= new Promise(onload => {
    const onerror = () => delete window.plotlyLoaded // so that the next update tries again
    const script = Object.assign(document.createElement("script"), { src, onload, onerror })
    setTimeout(() => document.head.append(script), now ? 0 : 400)
  }))
}

// After the rest of the same update has reached the page, and once however many came.
function drawSoon(chart) {
  clearTimeout(chart.timer)
  chart.timer = setTimeout(draw, 0, chart)
}

// Plotly reads tags in every string. Here all strings are text, and only a line break is not.
function asText(value) {
  const json = JSON.stringify(value).replaceAll("&", "&amp;").replaceAll("<", "&lt;")
  return JSON.parse(json.replace(/\\./g, escape => (escape === "\\n" ? "<br>" : escape)))
}

function draw(chart) {
  const style = getComputedStyle(chart)
  const color = style.getPropertyValue("--st-text-color")
  const wanted = color + JSON.stringify(chart.latest)
  if (chart.held || !chart.isConnected || !window.Plotly || (chart.data && chart.drawn === wanted)) return
  chart.drawn = wanted
  const { traces, layout, zoom } = asText(chart.latest)
  const axis = given => ({ ...AXIS, fixedrange: !zoom, ...given })
  for (const trace of traces) if (trace.textfont) trace.textfont.color ??= color
  Plotly.react(chart, traces, {
    font: { color, family: style.getPropertyValue("--st-font"), size: 12 },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    modebar: { bgcolor: "#0000", color: "#888", activecolor: color, orientation: "v" },
    margin: { l: 66, r: 24, t: layout.showlegend ? 28 : 12, b: 46 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    dragmode: zoom && !matchMedia("(pointer: coarse)").matches && "zoom", // let a finger scroll
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  }, { ...CONFIG, displayModeBar: zoom && "hover" })
  chart.removeAllListeners("plotly_click")
  chart.on("plotly_click", event => chart.pick(event))
}

"""How quickly the pages answer in Chromium, which shares the cores with the server."""

import math
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks import pictures, playground
from benchmarks.harness import ROOT, Server, button, chromium, fresh_server, metric, slider
from benchmarks.report import parser, report
from core.runs.repository import QUOTA_RUNS
from core.runs.run import new_id
from core.runs.store import Store

PARTS = (
    "cold",
    "usable",
    "train",
    "shapes",
    "housing",
    "playground",
    "pictures",
    "pen",
    "sliders",
    "compare",
    "busy",
)
TURNS = 3
LONG_RUN = "mnist_trainer?epochs=200"

# In the page, so that no time is spent on asking: when did `test` first hold after an event?
WATCH = """([type, test]) => {
  const holds = new Function(`return ${test}`)
  window.watched = new Promise((done, fail) => addEventListener(type, event => {
    setTimeout(fail, 60000, `Never true: ${test}`)
    const look = () => holds() ? done(performance.now() - event.timeStamp) : setTimeout(look, 15)
    look()
  }, { once: true, capture: true }))
}"""
USABLE = "document.querySelector('.st-key-train button')"
METRIC = "parseFloat(document.querySelector('[data-testid=stMetricValue]').textContent)"
CURVE = "document.querySelector('.chart, .live-chart')"  # the second in release 0.1
TEXTS = "[...document.querySelectorAll('[data-testid=stMarkdown]')].map(e => e.textContent).join()"
# Something that changes whenever a chart is drawn. Release 0.1 paints some on canvases.
MARKS = "[...document.querySelectorAll('.chart, canvas')].map(chart => chart.drawn)"
COUNT_STROKES = """() => {
  const stroke = CanvasRenderingContext2D.prototype.stroke
  CanvasRenderingContext2D.prototype.stroke = function (...given) {
    this.canvas.drawn = (this.canvas.drawn ?? 0) + 1
    return stroke.apply(this, given)
  }
}"""
REDRAWN = f"{TEXTS} !== before.texts && {MARKS}.every((mark, n) => mark !== before.marks[n])"
# A pen movement is answered when the answer to its drawing, or to a later one, is on the page.
PEN = """(canvas, answer) => {
  const moves = []
  window.lags = []
  canvas.addEventListener("pointermove", event => {
    if (event.buttons) moves.push([canvas.dataset.serial, event.timeStamp])
  })
  const look = () => {
    const shown = +answer.dataset.serial
    while (moves.length && moves[0][0] <= shown) lags.push(performance.now() - moves.shift()[1])
  }
  new MutationObserver(look).observe(answer, { attributes: true })
}"""


def visit(browser: Browser, server: Server, path: str) -> Page:
    page = browser.new_context(viewport={"width": 1400, "height": 1000}).new_page()
    page.set_default_timeout(40_000)
    page.goto(f"{server.url}/{path}")
    return page


def settle(page: Page, server: Server) -> None:
    page.wait_for_timeout(1500)
    server.wait_until_quiet()


def after_click(page: Page, name: str, *tests: str) -> list[float]:
    """Seconds from a click until each test holds."""
    for number, test in enumerate(tests):
        page.evaluate(WATCH.replace("window.watched", f"window.watched{number}"), ["click", test])
    button(page, name).click()
    return [page.evaluate(f"window.watched{number}") / 1000 for number in range(len(tests))]


def page_load(browser: Browser, server: Server) -> float:
    started = time.perf_counter()
    page = visit(browser, server, "mnist_trainer")
    page.wait_for_function(USABLE, polling=15)
    elapsed = time.perf_counter() - started
    page.context.close()
    return elapsed


def training(browser: Browser, server: Server, query: str, goal: float) -> list[float]:
    page = visit(browser, server, query)
    page.wait_for_function(USABLE)
    settle(page, server)
    times = after_click(page, "Train", f"{CURVE}?.data?.[0]?.x.length > 1", f"{METRIC} >= {goal}")
    page.get_by_text("Finished at").wait_for()
    page.context.close()
    return times


def housing(browser: Browser, server: Server, seed: int) -> float:
    page = visit(browser, server, f"housing_regressor?seed={seed}")
    settle(page, server)
    (elapsed,) = after_click(page, "Train", "document.body.textContent.includes('Finished at')")
    page.context.close()
    return elapsed


def pen_lags(page: Page) -> list[float]:
    """Milliseconds from each movement of a six-second scribble to its answer."""
    pad = page.get_by_label("Drawing pad")
    box = pad.bounding_box()
    assert box
    page.evaluate("lags = []")
    started = time.perf_counter()
    page.mouse.move(box["x"] + 180, box["y"] + 180)
    page.mouse.down()
    while (t := time.perf_counter() - started) < 6:
        page.mouse.move(
            box["x"] + 180 + 140 * math.sin(3 * t), box["y"] + 180 + 140 * math.sin(4.3 * t)
        )
        time.sleep(0.012)
    page.mouse.up()
    page.wait_for_timeout(1000)
    lags = page.evaluate("lags")
    button(page, "Clear").click()
    return lags


def single_pen_lags(page: Page) -> list[float]:
    """The same for movements far enough apart that none waits for the answer to another."""
    box = page.get_by_label("Drawing pad").bounding_box()
    assert box
    page.mouse.move(box["x"] + 60, box["y"] + 60)
    page.mouse.down()
    page.evaluate("lags = []")
    for step in range(1, 21):
        time.sleep(0.3)
        page.mouse.move(box["x"] + 60 + 10 * step, box["y"] + 60 + step**2 / 2)
    page.wait_for_timeout(500)
    page.mouse.up()
    return page.evaluate("lags")


def slider_lag(page: Page, label: str) -> float:
    """Median milliseconds from letting go of a slider until its charts and text are redrawn."""
    lags = []
    for turn in range(3 * TURNS):
        page.wait_for_timeout(500)
        page.evaluate(f"window.before = {{ texts: {TEXTS}, marks: {MARKS} }}")
        page.evaluate(WATCH, ["pointerup", REDRAWN])
        box = slider(page, label).bounding_box()
        assert box
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + (-22 - turn if turn % 3 < 2 else 30), box["y"])
        page.mouse.up()
        lags.append(page.evaluate("window.watched"))
    return median(lags)


def pen(browser: Browser, server: Server) -> dict[str, float]:
    page = visit(browser, server, "draw_digit")
    metric(page, "Prediction").wait_for()
    page.wait_for_timeout(1500)
    page.get_by_label("Drawing pad").evaluate(PEN, page.locator(".bars").element_handle())
    lags = pen_lags(page)
    figures = {
        "scribble_ms": median(lags),
        "scribble_end_ms": median(lags[-40:]),
        "pen_ms": median(single_pen_lags(page)),
    }
    page.context.close()
    return figures


def sliders(browser: Browser, server: Server) -> dict[str, float]:
    figures = {}
    for name, query, label in [
        ("curves_ms", "", "Point"),
        ("depth_30_ms", "view=depth&depth=30", "Init stddev"),
    ]:
        page = visit(browser, server, f"activation_explorer?{query}")
        page.locator(".chart .trace, canvas").first.wait_for(state="attached")
        page.evaluate(COUNT_STROKES)
        figures[name] = slider_lag(page, label)
        page.context.close()
    return figures


def full_quota(browser: Browser, server: Server) -> float:
    """Seconds from the link to the compare page's curves, with a full quota of runs."""
    page = visit(browser, server, "housing_regressor")
    button(page, "Train").click()
    page.get_by_text("Beside other methods").wait_for()
    visitor = page.evaluate("localStorage.mlpPlaygroundVisitor")
    server.stop()  # a store has one user at a time
    with closing(Store(server.home / "runs.sqlite")) as store:
        run = store.load(visitor, store.runs(visitor)[0].id)
        assert run
        for number in range(2, QUOTA_RUNS + 1):
            store.save(replace(run, id=new_id(), number=number, name=f"Run {number}"))
    server.start()
    page.reload()
    times = []
    for _ in range(3):
        page.get_by_role("link", name="Home").click()
        settle(page, server)
        page.evaluate(WATCH, ["click", f"{CURVE}?.data?.length === 6"])  # three runs' two lines
        page.get_by_role("link", name="Compare").first.click()
        times.append(page.evaluate("window.watched") / 1000)
    page.context.close()
    return median(times)


def cold_start(browser: Browser, server: Server) -> dict[str, float]:
    """A visitor who comes as soon as the server answers, and presses Train as soon as they can."""
    started = time.perf_counter()
    page = visit(browser, server, "mnist_trainer")
    page.wait_for_function(USABLE, polling=15)
    usable = time.perf_counter() - started
    (trained,) = after_click(page, "Train", f"{METRIC} >= 98")
    in_all = time.monotonic() - server.started
    page.context.close()
    return {
        "usable_s_first_request": usable,
        "to_98_percent_s_cold": trained,
        "launch_to_98_percent_s": in_all,
    }


def measure(browser: Browser, server: Server, only: list[str], figures: dict[str, object]) -> None:
    """Each run has a seed or a shape that this server has not seen, so none reuses any work."""
    seeds = range(1, TURNS + 1)
    if "cold" in only:
        figures |= cold_start(browser, server)
    page_load(browser, server)  # release 0.1 starts its workers only now
    server.wait_until_quiet()
    if "usable" in only:
        figures["usable_s"] = median(page_load(browser, server) for _ in range(TURNS))
    if "train" in only:
        runs = [training(browser, server, f"mnist_trainer?seed={seed}", 98) for seed in seeds]
        figures["first_point_s"], figures["to_98_percent_s"] = map(median, zip(*runs, strict=True))
    if "shapes" in only:
        shapes = [f"mnist_trainer?epochs=1&hidden={200 + n}-100" for n in range(TURNS)]
        first_points = [training(browser, server, query, 0)[0] for query in shapes]
        figures["first_point_s_new_shape"] = median(first_points)
    if "housing" in only:
        figures["housing_default_s"] = median(housing(browser, server, seed) for seed in seeds)
    for name, module in {"playground": playground, "pictures": pictures}.items():
        if name in only:
            figures[name] = module.measure(browser, server)
    idle: dict[str, float] = {}
    figures["idle"] = idle
    if "pen" in only:
        idle |= pen(browser, server)
    if "sliders" in only:
        idle |= sliders(browser, server)
    if "compare" in only:
        figures["compare_full_quota_s"] = full_quota(browser, server)
    if "busy" in only:
        for seed in (101, 102):
            page = visit(browser, server, f"{LONG_RUN}&seed={seed}")
            button(page, "Train").click()
            page.get_by_text("Training: epoch").wait_for()
            page.get_by_role("link", name="Home").click()  # still here, but drawing nothing
        figures["while_two_train"] = pen(browser, server) | sliders(browser, server)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--root", type=Path, default=ROOT, help="the checkout to measure")
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = arguments.parse_args()
    root = options.root.resolve()
    # The quota is filled by this checkout's code, in a format that another may not read.
    only = [part for part in options.only if part != "compare" or root == ROOT.resolve()]
    figures: dict[str, object] = {}
    with chromium() as browser, fresh_server(root) as server:
        try:
            measure(browser, server, only, figures)
        finally:
            report(figures, options.json)  # what was measured, even after a failure


if __name__ == "__main__":
    main()

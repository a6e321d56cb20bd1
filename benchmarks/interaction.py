"""How quickly the pages answer in Chromium, which shares the cores with the server."""

import math
import statistics
import time
from contextlib import ExitStack, closing
from dataclasses import replace

from playwright.sync_api import Browser, Page

from benchmarks.harness import Server, button, chromium, fresh_server, metric, slider
from benchmarks.report import parser, report
from core.runs.repository import QUOTA_RUNS
from core.runs.run import new_id
from core.runs.store import Store

TURNS = 3
LONG_RUN = "mnist_trainer?epochs=200"

# In the page, so that no time is spent on asking: when did `test` first hold after an event?
WATCH = """([type, test]) => {
  const holds = new Function(`return ${test}`)
  window.watched = new Promise((done, fail) => addEventListener(type, event => {
    setTimeout(fail, 30000, `Never true: ${test}`)
    const look = () => holds() ? done(performance.now() - event.timeStamp) : setTimeout(look, 15)
    look()
  }, { once: true, capture: true }))
}"""
METRIC = "parseFloat(document.querySelector('[data-testid=stMetricValue]').textContent)"
CURVE = "document.querySelector('.chart')"
TEXTS = "[...document.querySelectorAll('[data-testid=stMarkdown]')].map(e => e.textContent).join()"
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
    page.wait_for_function("document.querySelector('.st-key-train button')", polling=15)
    elapsed = time.perf_counter() - started
    page.context.close()
    return elapsed


def training(browser: Browser, server: Server, query: str, goal: float) -> list[float]:
    page = visit(browser, server, query)
    settle(page, server)
    times = after_click(page, "Train", f"{CURVE}.data?.[0]?.x.length > 1", f"{METRIC} >= {goal}")
    page.get_by_text("Finished at").wait_for()
    page.context.close()
    return times


def housing(browser: Browser, server: Server) -> float:
    page = visit(browser, server, "housing_regressor")
    settle(page, server)
    (elapsed,) = after_click(page, "Train", "document.body.textContent.includes('Finished at')")
    page.context.close()
    return elapsed


def spiral(browser: Browser, server: Server) -> tuple[float, float]:
    """Seconds until 95% of the test points are right, and boundary frames a second."""
    page = visit(browser, server, "activation_explorer?view=fit")
    settle(page, server)
    page.evaluate("""() => {
      window.drawn = []
      let last = "0"
      setInterval(() => {
        const host = [...document.querySelectorAll(".st-key-plane *")].find(e => e.shadowRoot)
        const step = host?.shadowRoot.querySelector("svg")?.dataset.step ?? last
        if (step !== last) drawn.push(performance.now())
        last = step
      }, 20)
    }""")
    (solved,) = after_click(page, "Train", f"{METRIC} >= 95")
    page.get_by_text("Finished at").wait_for()
    frames = page.evaluate("drawn")
    page.context.close()
    return solved, 1000 * (len(frames) - 1) / (frames[-1] - frames[0])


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
    """Median milliseconds from letting go of a slider to the new text under its charts."""
    lags = []
    for turn in range(3 * TURNS):
        page.wait_for_timeout(500)
        page.evaluate(f"window.before = {TEXTS}")
        page.evaluate(WATCH, ["pointerup", f"{TEXTS} !== window.before"])
        box = slider(page, label).bounding_box()
        assert box
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + (-22 - turn if turn % 3 < 2 else 30), box["y"])
        page.mouse.up()
        lags.append(page.evaluate("window.watched"))
    return statistics.median(lags)


def quick_answers(browser: Browser, server: Server) -> dict[str, float]:
    page = visit(browser, server, "draw_digit")
    metric(page, "Prediction").wait_for()
    page.wait_for_timeout(1500)
    page.get_by_label("Drawing pad").evaluate(PEN, page.locator(".bars").element_handle())
    lags = pen_lags(page)
    figures = {
        "scribble_ms": statistics.median(lags),
        "scribble_end_ms": statistics.median(lags[-40:]),
        "pen_ms": statistics.median(single_pen_lags(page)),
    }
    for name, query, label in [
        ("curves_ms", "", "Point"),
        ("depth_30_ms", "view=depth&depth=30", "Init stddev"),
    ]:
        page.goto(f"{server.url}/activation_explorer?{query}")
        page.locator(".chart .trace").first.wait_for(state="attached")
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
        page.evaluate(WATCH, ["click", f"{CURVE}?.data?.length === 3"])
        page.get_by_role("link", name="Compare").first.click()
        times.append(page.evaluate("window.watched") / 1000)
    page.context.close()
    return statistics.median(times)


def main() -> None:
    options = parser(__doc__).parse_args()
    figures: dict[str, object] = {}
    median = statistics.median
    with fresh_server() as server, chromium() as browser, ExitStack() as end:
        end.callback(report, figures, options.json)  # what was measured, even after a failure
        figures["usable_s_first_request"] = page_load(browser, server)
        server.wait_until_quiet()
        figures["usable_s"] = median(page_load(browser, server) for _ in range(TURNS))
        runs = [training(browser, server, f"mnist_trainer?seed={n}", 98) for n in range(TURNS)]
        figures["first_point_s"], figures["to_98_percent_s"] = map(median, zip(*runs, strict=True))
        shapes = [f"mnist_trainer?epochs=1&hidden={200 + n}-100" for n in range(3)]
        figures["first_point_s_new_shape"] = median(
            training(browser, server, q, 0)[0] for q in shapes
        )
        figures["housing_default_s"] = median(housing(browser, server) for _ in range(3))
        spirals = [spiral(browser, server) for _ in range(3)]
        figures["spiral_s"], figures["boundary_fps"] = map(median, zip(*spirals, strict=True))
        figures["idle"] = quick_answers(browser, server)
        figures["compare_full_quota_s"] = full_quota(browser, server)
        for _ in range(2):
            page = visit(browser, server, LONG_RUN)
            button(page, "Train").click()
            page.get_by_text("Training: epoch").wait_for()
            page.get_by_role("link", name="Home").click()  # still here, but drawing nothing
        figures["while_two_train"] = quick_answers(browser, server)


if __name__ == "__main__":
    main()

"""The playground's frame rate, and how quickly its picture answers, in Chromium."""

from collections.abc import Callable
from statistics import median

from playwright.sync_api import Browser, Page, Position

from benchmarks.harness import Server, button, chromium, fresh_server
from benchmarks.report import parser, report

TURNS = 3
STAGE = ".stage"
# Notes each frame's time and test accuracy. The stage's words change when its canvases do.
FRAMES = """stage => {
  window.frames_ = []
  addEventListener("click", event => (window.clicked ??= event.timeStamp), true)
  new MutationObserver(() => {
    const step = +stage.dataset.step
    const accuracy = parseFloat(stage.querySelector("#test-metric").textContent)
    if (!step || step === frames_.at(-1)?.[1]) return
    frames_.push([performance.now() - clicked, step, accuracy])
  }).observe(stage, { attributeFilter: ["data-step"] })
}"""
# From an event until an element's text has changed, and that has been painted.
LAG = """(element, type) => {
  const before = element.textContent
  window.lag = new Promise((done, fail) => addEventListener(type, event => {
    setTimeout(fail, 20000, `#${element.id} never changed`)
    const painted = () => setTimeout(() => done(performance.now() - event.timeStamp))
    const look = () => (element.textContent === before ? requestAnimationFrame(look) : painted())
    requestAnimationFrame(look)
  }, { once: true, capture: true }))
}"""


def plot_place(page: Page, x: float, y: float, span: tuple[float, float] = (-3, 3)) -> Position:
    """Where a place of the data lies on the plot."""
    side, (low, high) = page.locator("#plot").evaluate("it => it.clientWidth") - 42, span
    return {"x": 36 + side * (x - low) / (high - low), "y": 6 + side * (high - y) / (high - low)}


def _lag(page: Page, watched: str, event: str, act: Callable[[], None]) -> float:
    page.wait_for_timeout(400)
    page.locator(watched).evaluate(LAG, event)
    act()
    return page.evaluate("lag")


def _drag(page: Page, slider: str, watched: str) -> float:
    box = page.locator(slider).bounding_box()
    assert box
    places = [
        (box["x"] + box["width"] * n / 24, box["y"] + box["height"] / 2) for n in range(1, 11)
    ]
    page.mouse.move(*places[0])
    page.mouse.down()
    lags = [
        _lag(page, watched, "pointermove", lambda: page.mouse.move(*places.pop())) for _ in range(9)
    ]
    page.mouse.up()
    return median(lags)


def _turn(browser: Browser, server: Server, seed: int) -> dict[str, float]:
    """The seed is new to the server, so neither the run nor its replay is shared."""
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.set_default_timeout(60_000)
    page.goto(f"{server.url}/playground?seed={seed}")
    page.locator(f"{STAGE}[data-step='0']").wait_for()
    server.wait_until_quiet()
    page.locator(STAGE).evaluate(FRAMES)
    button(page, "Train").click()
    page.locator(f"{STAGE}[data-step='2800']").wait_for()
    page.get_by_text("Finished at").wait_for()
    frames = page.evaluate("frames_")

    def named(name: str) -> Callable[..., None]:
        return page.get_by_role("button", name=name, exact=True).click

    figures = {
        "first_frame_s": frames[0][0] / 1000,
        "spiral_s": next(at for at, _, accuracy in frames if accuracy >= 95) / 1000,
        "boundary_fps": 1000 * (len(frames) - 1) / (frames[-1][0] - frames[0][0]),
        "replay_drag_ms": _drag(page, "#time", "#step"),
        "hover_ms": _lag(
            page, "#caption", "pointermove", page.locator(".tiles button").nth(9).hover
        ),
        "warp_ms": _lag(page, "#hint", "click", page.get_by_role("radio", name="Warp").check),
    }
    page.get_by_role("radio", name="Network").check()
    figures["add_point_ms"] = _lag(page, "#step", "click", page.locator("#plot").click)
    named("Output")()
    figures["weight_drag_ms"] = _drag(page, "#editor [type=range]", ".side table")
    for _ in range(seed % 10):  # towards a shape that the server has not seen
        server.wait_until_quiet()
        lag = _lag(page, ".heads", "click", named("Remove a unit from layer 1"))
    page.context.close()
    return figures | {"new_shape_ms": lag}


def measure(browser: Browser, server: Server) -> dict[str, float]:
    turns = [_turn(browser, server, seed) for seed in range(1, TURNS + 1)]
    return {name: median(turn[name] for turn in turns) for name in turns[0]}


def main() -> None:
    options = parser(__doc__).parse_args()
    with chromium() as browser, fresh_server() as server:
        report(dict(measure(browser, server)), options.json)


if __name__ == "__main__":
    main()

"""A real server and a real browser, on this machine. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
STREAMLIT = (sys.executable, "-m", "streamlit", "run", "streamlit_app.py")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]


class Server:
    def __init__(
        self, home: Path, command: Sequence[str] = STREAMLIT, cwd: Path = ROOT, **settings: str
    ) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url, self.home, self.log = f"http://localhost:{self.port}", home, home / "server.log"
        self._command, self._cwd = command, cwd
        self._settings = {
            f"MLP_PLAYGROUND_{k}": v for k, v in {"HOME": str(home), **settings}.items()
        }

    def start(self) -> None:
        self.started = time.monotonic()
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                [*self._command, f"--server.port={self.port}", "--server.headless=true"],
                cwd=self._cwd,
                env=os.environ | self._settings,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        for _ in range(600):
            with suppress(OSError), urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5):
                return
            time.sleep(0.1)
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def wait_until_quiet(self) -> None:
        """Until the workers have loaded TensorFlow and have nothing left to do."""
        before = -1.0
        for _ in range(240):
            with suppress(psutil.Error):
                now = sum(sum(process.cpu_times()[:2]) for process in self.processes())
                if abs(now - before) < 0.08:
                    return
                before = now
            time.sleep(0.5)

    def stop(self, kill: bool = False) -> None:
        with suppress(psutil.NoSuchProcess):
            (self.process.kill if kill else self.process.terminate)()
            self.process.wait(30)

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


@contextmanager
def fresh_server(root: Path = ROOT) -> Iterator[Server]:
    """The server of the checkout at `root`, with an empty store."""
    with tempfile.TemporaryDirectory() as home, Server(Path(home), cwd=root) as server:
        yield server


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on the PATH, or else Playwright's own."""
    path = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def metric(page: Page, label: str) -> Locator:
    """The value of the metric with this label."""
    found = page.get_by_test_id("stMetric").filter(has=page.get_by_text(label, exact=True))
    return found.get_by_test_id("stMetricValue")


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button").filter(has=page.get_by_text(name, exact=True), visible=True)


def slider(page: Page, label: str) -> Locator:
    return page.get_by_role("group", name=label, exact=True).get_by_role("slider")

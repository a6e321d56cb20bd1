"""What the server does without any page."""

import gzip
import os
import subprocess
import sys
from urllib.request import Request, urlopen

import pytest
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

from benchmarks.harness import ROOT, Server
from pages.components.charts import plotly_js

IMPATIENT = "import core.runs.store as s, launcher; s.LOCK_SECONDS = 0; launcher.main()"


def test_a_second_server_on_the_same_store_is_refused_at_its_start(server, tmp_path):
    flags = [f"--server.port={Server(tmp_path).port}", "--server.headless=true"]
    ended = subprocess.run(
        [sys.executable, "-c", IMPATIENT, *flags],
        cwd=ROOT,
        env=os.environ | {"MLP_PLAYGROUND_HOME": str(server.home)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ended.returncode == 1
    assert "its own MLP_PLAYGROUND_HOME" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_browsers_may_keep_plotly(server):
    url = f"{server.url}/component/{plotly_js.__name__}{plotly_js.ENDING}"
    with urlopen(Request(url, headers={"Accept-Encoding": "gzip"})) as response:
        assert "immutable" in response.headers["Cache-Control"]
        assert gzip.decompress(response.read()) == plotly_js.FILE.read_bytes()


def test_a_wire_that_no_page_offered_is_hung_up(server):
    address = f"ws://localhost:{server.port}/pen/{'0' * 32}"
    with connect(address, proxy=None) as wire, pytest.raises(ConnectionClosedOK):
        wire.recv(60)

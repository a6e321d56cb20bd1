"""The plotly.js inside the `plotly` package, which this server serves itself."""

import gzip
from functools import cache
from pathlib import Path

import plotly
from streamlit.components.v1 import declare_component

FILE = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
ENDING = f".plotly/{FILE.name}"  # of its path on the server


@cache
def url() -> str:
    """Have Streamlit serve the file, and say where. Each version has an address of its own."""
    folder = declare_component("plotly", path=FILE.parent)
    return f"component/{folder.name}/{FILE.name}?v={plotly.__version__}"


@cache
def compressed() -> bytes:
    return gzip.compress(FILE.read_bytes(), 5)

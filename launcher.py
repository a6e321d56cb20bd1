"""The `mlp-playground` command. Its arguments go to `streamlit run`."""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    script = Path(__file__).with_name("streamlit_app.py")
    cli.main(["run", str(script), *sys.argv[1:]], prog_name="mlp-playground")

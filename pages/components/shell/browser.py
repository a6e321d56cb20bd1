"""The bridge to the files in `web/`, which do what Streamlit's own elements cannot."""

from pathlib import Path
from typing import Any

import jinja2
import streamlit as st

WEB = Path(__file__).parents[1] / "web"
TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(WEB), autoescape=True)


@st.cache_resource(show_spinner=False)
def component(name: str, isolated: bool = True) -> Any:
    """The component made of `web/<name>.js` and, if they exist, `.html` and `.css`."""
    files = {path.suffix[1:]: path.read_text(encoding="utf-8") for path in WEB.glob(f"{name}.*")}
    return st.components.v2.component(name, isolate_styles=isolated, **files)


def figure(template: str, key: str, **values: Any) -> None:
    """Show a template from `web/`. Its elements are updated in place, so nothing flickers."""
    component("figure")(key=key, data={"markup": TEMPLATES.get_template(template).render(values)})

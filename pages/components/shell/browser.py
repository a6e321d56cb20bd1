"""The bridge to the files in `web/`, which do what Streamlit's own elements cannot."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import streamlit as st

WEB = Path(__file__).parents[1] / "web"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(WEB), autoescape=True, auto_reload=False
)


@cache
def component(name: str, isolated: bool = True) -> Any:
    """The component made of `web/<name>.js` and, if they exist, `.html` and `.css`."""
    paths = (path for path in WEB.glob(f"{name}.*") if path.suffix != ".js")
    files = {path.suffix[1:]: path.read_text(encoding="utf-8") for path in paths}
    return st.components.v2.component(name, js=script(name), isolate_styles=isolated, **files)


def script(*names: str) -> str:
    """Files of `web/` as one module, which is all that a component can have."""
    return "\n".join((WEB / f"{name}.js").read_text("utf-8") for name in ("mounted", *names))


def markup(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def figure(
    template: str, key: str, on_pick: Callable[[str], None] | None = None, **values: Any
) -> None:
    """Show a template from `web/`. Its elements are updated in place, so nothing flickers.

    A click on an element with `data-pick="text"` gives `on_pick` that text.
    """

    def picked() -> None:
        if on_pick and isinstance(text := st.session_state[key].get("picked"), str):
            on_pick(text)

    events = {"on_picked_change": picked} if on_pick else {}
    component("figure")(key=key, data={"markup": markup(template, **values)}, **events)

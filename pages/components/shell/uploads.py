"""The widget for uploads."""

from collections.abc import Callable
from functools import partial
from typing import cast

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from core.errors import Refusal
from core.runs.uploads import read_in_turn
from pages.components.shell.text import plain
from pages.components.shell.visitor import visitor


def take_file(
    label: str,
    slot: str,
    types: list[str],
    megabytes: int,
    use: Callable[[bytes, str], None],
    refuse: Callable[[str], None] | None = None,
) -> None:
    """An uploader that hands each file to `use` and then lets go of it.

    A refusal is shown below it, unless there is a `refuse` to take the message.
    """
    key = f"upload.{slot}.{st.session_state.get(f'uploads.{slot}', 0)}"

    def arrive() -> None:
        # A rerun during the reading names the file again, which by then is a `DeletedFile`.
        if not isinstance(file := st.session_state[key], UploadedFile):
            return
        st.session_state[f"uploads.{slot}"] = st.session_state.get(f"uploads.{slot}", 0) + 1
        if context := get_script_run_ctx():  # Streamlit would hold it for the whole session
            files = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
            files.remove_file(context.session_id, file.file_id)
        st.session_state[f"arrived.{slot}"] = file

    st.file_uploader(label, types, key=key, on_change=arrive, max_upload_size=megabytes)
    if file := st.session_state.get(f"arrived.{slot}"):
        st.session_state[f"refused.{slot}"] = ""
        with st.spinner("Reading the file…"):
            try:
                read_in_turn(visitor(), file.getvalue(), file.name, use)
            except Refusal as refusal:
                keep = partial(st.session_state.__setitem__, f"refused.{slot}")
                (refuse or keep)(f"{file.name}: {refusal}")
            finally:
                del st.session_state[f"arrived.{slot}"]
    if refused := st.session_state.get(f"refused.{slot}"):
        st.error(plain(refused), icon=":material/block:")

"""Uploaded files. They are read one at a time, and share a bounded amount of memory."""

import threading
from collections.abc import Callable
from typing import Any, cast

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.errors import Refusal
from core.runs.cache import VisitorCache
from pages.components.shell.text import plain

MEMORY_BYTES = 400 * 2**20
KEEP_SECONDS = 3600
WAIT_SECONDS = 30

_reading = threading.Lock()
held = VisitorCache(MEMORY_BYTES, KEEP_SECONDS)


def take_file(
    label: str, slot: str, types: list[str], megabytes: int, use: Callable[[bytes, str], None]
) -> None:
    """An uploader that hands each file to `use` and then lets go of it."""
    key = f"upload.{slot}.{st.session_state.get(f'uploads.{slot}', 0)}"

    def arrive() -> None:
        if (file := st.session_state[key]) is None:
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
                one_at_a_time(lambda: use(file.getvalue(), file.name))
            except Refusal as refusal:
                st.session_state[f"refused.{slot}"] = f"{file.name}: {refusal}"
            finally:
                del st.session_state[f"arrived.{slot}"]
    if refused := st.session_state.get(f"refused.{slot}"):
        st.error(plain(refused), icon=":material/block:")


def one_at_a_time(work: Callable[[], Any]) -> Any:
    if not _reading.acquire(timeout=WAIT_SECONDS):
        raise Refusal("Sorry, the server is busy with other files. Please try again in a minute.")
    try:
        return work()
    finally:
        _reading.release()

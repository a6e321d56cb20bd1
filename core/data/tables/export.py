"""Tables as CSV downloads."""

import pandas as pd

FORMULA = r"\s*[=+@-]|[\t\r]"
NUMBER = r"-|[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?%?"
LATER_FORMULA = r'([;\t])([\s"]*[=@+-])'  # Excel may split at semicolons


def to_csv(frame: pd.DataFrame) -> bytes:
    """CSV with the byte-order mark by which Excel knows UTF-8, and no cell that it would run."""
    safe = pd.DataFrame({i: _as_text(column) for i, (_, column) in enumerate(frame.items())})
    names = _as_text(pd.Series(frame.columns, dtype="str")).tolist()
    return safe.to_csv(index=False, header=names, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if column.dtype.kind != "O":
        return column
    text = column.astype("str").str.replace(LATER_FORMULA, r"\1'\2", regex=True)
    return text.mask(text.str.match(FORMULA) & ~text.str.fullmatch(NUMBER), "'" + text)

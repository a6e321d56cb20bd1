"""Tables as CSV downloads."""

import pandas as pd

FORMULA = r"\s*[=+@-]|[\t\r]"
NUMBER = r"-|[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+|,-)?%?"


def to_csv(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """CSV with the byte-order mark by which Excel knows UTF-8, and no cell that it would run."""
    others = ";\t" if separator == "," else ",;\t"  # where another locale would split
    safe = pd.DataFrame({i: _as_text(cells, others) for i, (_, cells) in enumerate(frame.items())})
    names = _as_text(pd.Series(frame.columns, dtype="str"), others).tolist()
    text = safe.to_csv(
        sep=separator, decimal=decimal, index=False, header=names, lineterminator="\r\n"
    )
    return text.encode("utf-8-sig")


def _as_text(column: pd.Series, separators: str) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if column.dtype.kind != "O":
        return column
    cells = column.astype("str")
    text = cells.str.replace(rf'([{separators}])([\s"]*[=@+-])', r"\1'\2", regex=True)
    return text.mask(text.str.match(FORMULA), "'" + text).mask(cells.str.fullmatch(NUMBER), cells)

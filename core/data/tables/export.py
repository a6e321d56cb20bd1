"""Tables as CSV downloads."""

import io

import pandas as pd

FORMULA = r"\s*[=+@-]|[\t\r]"
NUMBER = r"-|[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+|,-)?%?"
BLOCK_CELLS = 500_000


def to_csv(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """CSV with the byte-order mark by which Excel knows UTF-8, and no cell that it would run."""
    others = ";\t" if separator == "," else ",;\t"  # where another locale would split
    columns = {i: _as_text(cells, others) for i, (_, cells) in enumerate(frame.items())}
    pd.DataFrame(columns, copy=False).to_csv(
        file := io.BytesIO(),
        sep=separator,
        decimal=decimal,
        index=False,
        header=_as_text(pd.Series(frame.columns, dtype="str"), others).tolist(),
        lineterminator="\r\n",
        encoding="utf-8-sig",
        chunksize=BLOCK_CELLS // max(1, len(columns)),
    )
    return file.getvalue()


def _as_text(column: pd.Series, separators: str) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if column.dtype.kind != "O":
        return column
    cells = column.astype("str")
    if not cells.str.contains(r"[=+@\t\r-]").any():
        return cells
    text = cells.str.replace(rf'([{separators}])([\s"]*[=@+-])', r"\1'\2", regex=True)
    text = text.mask(text.str.match(FORMULA), "'" + text).mask(cells.str.fullmatch(NUMBER), cells)
    return cells if text.equals(cells) else text  # a copy is kept only if it differs

"""Tables and files that are seldom looked at, compressed in memory."""

import io

import pandas as pd
import pyarrow as pa


class Packed:
    """Each column by itself, so that no step needs a second copy of them all."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._columns = {name: _pack(cells) for name, cells in frame.items()}
        self.nbytes = sum(map(len, self._columns.values()))

    def column(self, name: str) -> pd.Series:
        return pd.read_feather(io.BytesIO(self._columns[name]), use_threads=False)["cells"]

    def unpack(self) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name) for name in self._columns}, copy=False)


class PackedFile:
    def __init__(self, content: bytes) -> None:
        self._packed, self._size = pa.compress(content, "zstd", asbytes=True), len(content)
        self.nbytes = len(self._packed)

    def unpack(self) -> bytes:
        return pa.decompress(self._packed, self._size, "zstd", asbytes=True)


def _pack(cells: pd.Series) -> bytes:
    cells.to_frame("cells").to_feather(file := io.BytesIO(), compression="zstd")
    return file.getvalue()

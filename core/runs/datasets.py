"""From a run's `Source` to its data, with what is in use kept in memory."""

import dataclasses
import hashlib
import io
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cachetools

from core.data.dataset import Dataset
from core.data.sources import Source
from core.errors import Refusal
from core.recipe import Recipe
from core.runs.formats import reading
from core.runs.store import Store

if TYPE_CHECKING:  # imported on first use: pandas takes half a second, which digits need not wait
    from core.data.tables import Column
    from core.data.tabular import Prepared, Problem

MEMORY_BYTES = 250 * 2**20


@dataclass(frozen=True, eq=False)
class OwnTable:
    """A visitor's table as it is trained on, and how its columns were read."""

    problem: "Problem"
    columns: tuple["Column", ...]


class DatasetCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.RLock()
        self._cache: cachetools.LRUCache[tuple[Any, ...], tuple[Any, int]] = cachetools.LRUCache(
            MEMORY_BYTES, getsizeof=lambda entry: min(entry[1], MEMORY_BYTES // 2)
        )

    def dataset(self, visitor: str, source: Source, recipe: Recipe) -> Dataset:
        if isinstance(data := source.load(), Dataset):
            return data
        return self.prepared(visitor, source, recipe).data

    def problem(self, visitor: str, source: Source) -> "Problem":
        rows = source.load() or self.table(visitor, source).problem
        if isinstance(rows, Dataset):
            raise TypeError(f"{source.title} is not a table")
        return rows

    def prepared(self, visitor: str, source: Source, recipe: Recipe) -> "Prepared":
        from core.data.tabular import prepare_problem

        owner = visitor if source.table_id else ""
        key = (owner, source, recipe.scaling, recipe.bins * recipe.binned, recipe.held_out)
        if (prepared := self._get(key)) is None:
            prepared = prepare_problem(self.problem(visitor, source), recipe)
            self._put(key, prepared, prepared.data.nbytes)
        return prepared

    def offer_table(
        self, visitor: str, title: str, fingerprint: str, make: Callable[[], OwnTable]
    ) -> Source:
        id = hashlib.sha256(f"{visitor} {fingerprint}".encode()).hexdigest()
        if self._get((visitor, id)) is None:
            table = make()
            self._put((visitor, id), table, table.problem.nbytes)
        return Source("table", id, title)

    def table(self, visitor: str, source: Source) -> OwnTable:
        import pandas as pd

        from core.data.tables import Column
        from core.data.tabular import Problem

        if (table := self._get((visitor, source.detail))) is None:
            if (stored := self._store.table(visitor, source.detail)) is None:
                raise Refusal("This table is no longer on the server. Upload it again.")
            with reading("table"):
                fields = json.loads(stored[0])
                columns = tuple(Column(**column) for column in fields.pop("columns"))
                table = OwnTable(Problem(pd.read_parquet(io.BytesIO(stored[1])), **fields), columns)
            self._put((visitor, source.detail), table, table.problem.nbytes)
        return table

    def save_table(self, visitor: str, source: Source) -> None:
        """Write an offered table to the store, unless it is there or has left memory."""
        table = self._get((visitor, source.detail)) if source.table_id else None
        if table is None or self._store.has_table(visitor, source.detail):
            return
        fields = {
            name: getattr(table.problem, name) for name in ("target", "train_rows", "left_out")
        }
        fields["columns"] = [dataclasses.asdict(column) for column in table.columns]
        rows = table.problem.rows.to_parquet(index=False)
        self._store.save_table(visitor, source.detail, json.dumps(fields), rows)

    def forget(self, visitor: str) -> None:
        with self._lock:
            for key in [key for key in self._cache if key[0] == visitor]:
                del self._cache[key]

    def _get(self, key: tuple[Any, ...]) -> Any:
        with self._lock:
            return self._cache.get(key, (None,))[0]

    def _put(self, key: tuple[Any, ...], value: Any, nbytes: int) -> None:
        with self._lock:
            self._cache[key] = value, nbytes

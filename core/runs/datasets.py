"""From a run's `Source` to its data, with what is in use kept in memory."""

import dataclasses
import hashlib
import io
import json
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from core.data.dataset import Dataset
from core.data.sources import Source
from core.errors import Refusal
from core.recipe import Recipe
from core.runs import turns
from core.runs.budgets import DATASETS_BYTES, SPARED_BYTES
from core.runs.cache import VisitorCache
from core.runs.formats import reading
from core.runs.store import Store, StoreError

if TYPE_CHECKING:  # imported on first use: pandas takes half a second, which digits need not wait
    from core.data.tabular import Prepared, Problem

PLAIN_FIELDS = ("target", "train_rows", "left_out", "names")  # of a stored `Problem`


class DatasetCache:
    def __init__(self, store: Store) -> None:
        self._store, self._cache = store, VisitorCache(DATASETS_BYTES)
        self.forget = self._cache.forget
        turns.shared.caches.add(self)

    def make_room(self) -> None:
        """Let go of what is large and can be had again: inputs, and tables that are stored."""
        self._cache.drop(
            lambda visitor, key, nbytes: (
                nbytes > SPARED_BYTES
                and (not isinstance(key, str) or self._is_stored(visitor, key))
            )
        )

    def _is_stored(self, visitor: str, id: str) -> bool:
        with suppress(StoreError):
            return self._store.has_table(visitor, id)
        return False

    def dataset(self, visitor: str, source: Source, recipe: Recipe) -> Dataset:
        if isinstance(data := source.load(), Dataset):
            return data
        return self.prepared(visitor, source, recipe).data

    def problem(self, visitor: str, source: Source) -> "Problem":
        rows = source.load() or self._upload(visitor, source.detail)
        if isinstance(rows, Dataset):
            raise TypeError(f"{source.title} is not a table")
        return rows

    def prepared(self, visitor: str, source: Source, recipe: Recipe) -> "Prepared":
        from core.data.tabular import prepare_problem

        owner = visitor if source.table_id else ""
        key = (source, recipe.scaling, recipe.bins * recipe.binned, recipe.held_out)
        if (prepared := self._cache.get(owner, key)) is None:
            problem = self.problem(visitor, source)
            with turns.preparing.turn(visitor, 8 * problem.rows.size):
                prepared = self._cache.get(owner, key) or prepare_problem(problem, recipe)
                self._cache.put(owner, key, prepared, prepared.data.nbytes)
        return prepared

    def offer_table(
        self, visitor: str, title: str, fingerprint: str, make: Callable[[], "Problem"]
    ) -> Source:
        id = hashlib.sha256(f"{visitor} {fingerprint}".encode()).hexdigest()
        if self._cache.get(visitor, id) is None:
            self._cache.put(visitor, id, table := make(), table.nbytes)
        return Source("table", id, title)

    def save_table(self, visitor: str, source: Source) -> None:
        """Write an offered table to the store, unless it is there or has left memory."""
        table = self._cache.get(visitor, source.table_id)
        if table and not self._store.has_table(visitor, source.table_id):
            fields = {name: getattr(table, name) for name in PLAIN_FIELDS}
            fields["layout"] = dataclasses.asdict(table.layout)
            fields["columns"] = list(map(dataclasses.asdict, table.columns))
            rows = table.rows.to_parquet(index=False)
            self._store.save_table(visitor, source.table_id, json.dumps(fields), rows)

    def _upload(self, visitor: str, id: str) -> "Problem":
        import pandas as pd

        from core.data.tables import Column, Layout
        from core.data.tabular import Problem

        if (table := self._cache.get(visitor, id)) is None:
            if (stored := self._store.table(visitor, id)) is None:
                raise Refusal("This table is no longer on the server. Upload it again.")
            with reading("table"):
                fields = json.loads(stored[0])
                fields["columns"] = tuple(Column(**column) for column in fields["columns"])
                fields["layout"] = Layout(**fields.get("layout", {}))
                fields["names"] = tuple(fields.get("names", ()))
                table = Problem(pd.read_parquet(io.BytesIO(stored[1])), **fields)
            self._cache.put(visitor, id, table, table.nbytes)
        return table

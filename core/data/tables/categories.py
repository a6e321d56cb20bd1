"""Categories, with one spelling for each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def read_categories(cells: pa.Array, known: Sequence[str] = ()) -> pd.Categorical:
    """Merge spellings of one value into the `known` spelling, or else into the commonest."""
    distinct = cells.dictionary_encode()
    codes = np.asarray(distinct.indices.fill_null(-1))
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct.dictionary))
    spellings = pa.concat_arrays([pa.array(known, cells.type), distinct.dictionary])
    options = pd.DataFrame(
        {
            "spelling": _tidy(spellings, "NFC").to_pandas(),
            "key": _key(spellings).to_pandas(),
            "votes": np.r_[np.full(len(known), np.inf), counts],
        }
    )
    ranked = options.sort_values("votes", ascending=False, kind="stable")
    chosen = ranked.groupby("key")["spelling"].transform("first").sort_index()
    return pd.Categorical(chosen.iloc[len(known) :]).take(codes, allow_fill=True)


def _tidy(spellings: pa.Array, form: str) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_normalize(spellings, form), r"[\s\p{Zs}]+", " ")


def _key(spellings: pa.Array) -> pa.Array:
    """The same for "Yes" and "YES", and for "2.50", "2,5" and "2.5"."""
    keys = pc.utf8_lower(_tidy(spellings, "NFKC"))
    keys = pc.replace_substring_regex(keys, r"^(-?\d+)[.,]00?$", r"\1")
    return pc.replace_substring_regex(
        keys, r"^(-?\d+)(?:,(\d?[1-9])0?|\.(\d*[1-9])0*)$", r"\1.\2\3"
    )

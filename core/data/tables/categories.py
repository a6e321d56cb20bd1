"""Categories, with one spelling for each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import is_among, matches


def read_categories(cells: pa.Array, merge: bool, known: Sequence[str] = ()) -> pd.Categorical:
    """Merge spellings of one value into the `known` spelling, or else into the commonest."""
    distinct = cells.dictionary_encode()
    codes = np.asarray(distinct.indices.fill_null(-1))
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct.dictionary))
    spellings = _tidy(pa.concat_arrays([pa.array(known, cells.type), distinct.dictionary]), "NFC")
    keys = (_key(spellings) if merge else spellings).to_pandas()
    if merge and known:  # a spreadsheet makes 501 of 00501
        bare, seen = keys.str.replace(r"^0+(\d+)$", r"\1", regex=True), keys[: len(known)]
        only = seen.set_axis(bare[: len(known)])[~bare[: len(known)].duplicated(False).to_numpy()]
        keys = bare.map(only).fillna(keys)
    votes = np.r_[np.full(len(known), np.inf), counts]
    ranked = spellings.to_pandas().iloc[np.argsort(-votes, kind="stable")]
    chosen = ranked.groupby(keys).transform("first").sort_index()
    return pd.Categorical(chosen.iloc[len(known) :]).take(codes, allow_fill=True)


def case_matters(values: pa.Array) -> bool:
    """Whether different values are codes that differ only in case: AA, Aa and aa, or AaBb."""
    longest = pc.max(pc.utf8_length(values)).as_py() or 0
    codes = longest <= 2 or (longest <= 6 and matches(values, r"^(\p{Lu}\p{Ll}){2,}$").any())
    return bool(codes and len(pc.unique(pc.utf8_lower(values))) < len(values))


def true_markers(markers: Sequence[str], values: pa.Array) -> tuple[str, ...]:
    """Those that are not like the other values, as NA is like EU, Na like Mg and - like +."""
    codes = values.filter(~is_among(values, ["yes", "no", "true", "false"]))
    like = {"NA": r"^[A-Z]{2,5}$", "na": r"^[a-z]{2}$", "Na": r"^[A-Z][a-z]?$", "-": r"^[+0±]+$"}
    alike = [it for it in like if matches(codes, like[it]).sum() > len(values) / 2]
    return tuple(marker for marker in markers if marker not in alike)


def _tidy(spellings: pa.Array, form: str) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_normalize(spellings, form), r"[\s\p{Zs}]+", " ")


def _key(spellings: pa.Array) -> pa.Array:
    """The same for "Yes" and "YES", and for "2.50", "2,5" and "2.5"."""
    keys = pc.utf8_lower(_tidy(spellings, "NFKC"))
    keys = pc.replace_substring_regex(keys, r"^(-?\d+)[.,]00?$", r"\1")
    return pc.replace_substring_regex(
        keys, r"^(-?\d+)(?:,(\d?[1-9])0?|\.(\d*[1-9])0*)$", r"\1.\2\3"
    )

"""Heavy inputs are charged what they weigh, take turns, and have time limits."""

import gzip
import io
import threading
import tracemalloc
import zipfile
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image

from core.data import tables
from core.data.dataset import Dataset
from core.data.tabular import MAX_CELLS, Problem, prepare_problem
from core.errors import Refusal
from core.nn.model import build_model
from core.nn.probes import shuffled_errors
from core.recipe import Recipe
from core.records import Network
from core.runs import baselines, budgets, questions, turns
from core.runs.cache import VisitorCache
from core.runs.own_table import Answered, Uploaded, predictions_csv
from core.runs.packed import PackedFile
from core.runs.uploads import held, working_bytes
from core.tasks import least_squares
from tests.helpers import eventually
from tests.runs.tables import offer_shop

POOL = pa.proxy_memory_pool(pa.default_memory_pool())  # must outlive all that it allocated


def digits(rows, columns):
    cells = np.random.default_rng(0).integers(0, 10, (rows, columns))
    return pd.DataFrame(cells).add_prefix("c").to_csv(index=False).encode()


def test_a_cache_charges_what_an_entry_weighs():
    cache = VisitorCache(100)
    cache.put("a", "table", "first", 90)
    cache.put("b", "table", "second", 90)
    assert (cache.get("a", "table"), cache.get("b", "table")) == (None, "second")
    with pytest.raises(Refusal, match="memory"):
        cache.put("a", "table", "third", 101)


def test_the_largest_table_and_its_inputs_fit_side_by_side():
    rest = tables.MAX_BYTES // 2
    assert 8 * tables.MAX_CELLS + 4 * MAX_CELLS + rest < budgets.DATASETS_BYTES


def test_reading_a_table_holds_its_text_about_once():
    usual, content = pa.default_memory_pool(), digits(2000, 100)
    pa.set_memory_pool(POOL)
    try:
        sheet = tables.read_sheet(content, "a.csv")
        tables.read_like(sheet, tables.understand(sheet).columns)
    finally:
        pa.set_memory_pool(usual)
    assert POOL.max_memory() < 1.9 * sheet.cells.memory_usage().sum()


@pytest.mark.parametrize("scaling", Recipe.specs()["scaling"].options)
def test_rows_are_kept_in_fewer_bytes_and_give_the_same_inputs(scaling):
    small = np.arange(-128.0, 128)
    frame = pd.DataFrame({"byte": small, "gaps": np.where(small % 9, small / 4, np.nan)})
    frame = frame.assign(tenths=small / 10, y=small)
    problem = Problem.of(frame, "y", ["byte", "gaps", "tenths"])
    assert [dtype.itemsize for dtype in problem.rows.dtypes] == [1, 4, 8, 8]
    wide = Problem(frame.loc[problem.rows.index], "y", problem.train_rows)
    one, other = (prepare_problem(p, Recipe(scaling=scaling)) for p in (problem, wide))
    assert one.inputs == other.inputs
    np.testing.assert_array_equal(one.data.x, other.data.x)


def test_an_upload_is_held_packed_and_comes_back_the_same():
    rows = (f"{n % 7},{'ba'[n % 2]}x,2024-01-{n % 28 + 1:02},{n % 2}\n" for n in range(5000))
    content = ("n,kind,day,y\n" + "".join(rows)).encode()
    upload = Uploaded(content, "a.csv")
    assert upload.nbytes < len(content)
    sheet = tables.read_sheet(content, "a.csv")
    upload.correct("a", "n", reading="Category")
    frame = tables.understand(sheet, {"n": "Category"}).frame
    pd.testing.assert_frame_equal(upload.values.unpack(), frame)


def test_a_small_file_that_unpacks_to_much_counts_as_large():
    Image.new("1", (8000, 8000)).save(picture := io.BytesIO(), "PNG")
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(2**24))
    packed = gzip.compress(bytes(2**24)), pd.DataFrame(np.zeros((10**5, 20))).to_parquet()
    for content in (picture.getvalue(), book.getvalue(), bytes(2**23), *packed):
        assert working_bytes(content) > budgets.SMALL_WORK_BYTES
    for content in (digits(500, 10), b"PK\x03\x04 broken", picture.getvalue()[:20]):
        assert working_bytes(content) < budgets.SMALL_WORK_BYTES


def test_small_work_passes_large_work_which_waits_and_then_gives_up(monkeypatch):
    monkeypatch.setattr(turns, "WAIT_SECONDS", 0.01)
    lanes = turns.Lanes()
    with lanes.turn("a", 2**30), ExitStack() as stack:
        stack.enter_context(lanes.turn("b", 1000))
        with pytest.raises(Refusal, match="busy"):
            stack.enter_context(lanes.turn("c", 2**30))
    with lanes.turn("c", 2**30):
        pass


def test_visitors_alternate_and_none_queues_up_many():
    lane, order, threads = turns.Lane(1), [], []

    def work(visitor):
        with lane.turn(visitor):
            order.append(visitor)

    with lane.turn("a"):
        for visitor in "aabb":
            threads.append(threading.Thread(target=work, args=(visitor,)))
            threads[-1].start()
            eventually(lambda: len(lane) == 1 + len(threads))
        with pytest.raises(Refusal, match="You already"):
            work("a")
    for thread in threads:
        thread.join()
    assert "".join(order) == "baba"


def test_a_baseline_that_runs_out_of_time_hides_no_other(monkeypatch):
    x = np.random.default_rng(0).normal(size=(100, 2)).astype(np.float32)
    data, call, limits = Dataset(x, x.sum(axis=1), 80), baselines.SideProcess.call, [120, 120, 0]
    monkeypatch.setattr(baselines, "QUICK_SECONDS", 0)
    monkeypatch.setattr(
        baselines.SideProcess, "call", lambda it, _, *work: call(it, limits.pop(0), *work)
    )
    mean, line, boosting = baselines.fit("a", data).values()
    assert mean.figures == data.baseline("The mean")
    assert line.figures["R²"] > 0.99
    assert not boosting.figures
    assert "stopped after 20 seconds" in boosting.note


def test_small_baselines_start_no_process_and_say_if_they_saw_fewer_rows(monkeypatch):
    x = np.random.default_rng(0).normal(size=(100, 2)).astype(np.float32)
    data = Dataset(x, x.sum(axis=1), 80)
    monkeypatch.setattr(baselines, "SideProcess", None)
    monkeypatch.setattr("core.tasks.FITTING_CELLS", 60)
    found = baselines.fit("a", data)
    assert {method: each.figures for method, each in found.items()} == data.baselines()
    assert [each.note for each in found.values()][:2] == ["", ""]
    assert "30 of the 80" in found["Gradient boosting"].note


def test_many_rows_are_predicted_in_short_calls_with_a_time_limit(monkeypatch):
    sizes, x = [], np.arange(100.0)[:, None]
    lab = SimpleNamespace(call_slow=lambda _, network, x: sizes.append(len(x)) or x[:, 0])
    network = SimpleNamespace(nbytes=4 * questions.CALL_OPERATIONS // 80)
    np.testing.assert_array_equal(questions.predictor(lab, network)(x), x[:, 0])
    assert sizes == [40, 40, 20]
    monkeypatch.setattr(questions, "SECONDS", -1)
    with pytest.raises(Refusal, match="seconds"):
        questions.predictor(lab, network)(x)


def test_importance_in_short_calls_is_that_of_one_call(monkeypatch):
    rng, recipe = np.random.default_rng(0), Recipe(hidden=(4,))
    x = rng.normal(size=(6000, 8)).astype(np.float32)
    data, groups = Dataset(x, x.sum(axis=1), 500), [[n] for n in range(8)]
    network = Network("shuffled", recipe, data.shape, build_model(recipe, data.shape).get_weights())
    lab = SimpleNamespace(call_slow=lambda _, *args: shuffled_errors(*args))
    monkeypatch.setattr(questions, "GROUPS_A_CALL", 3)
    whole = shuffled_errors(network, data, groups)
    assert questions.importance(lab, network, data, groups) == pytest.approx(whole)


def test_a_line_through_many_categories_needs_no_square_matrix():
    rng, x = np.random.default_rng(0), np.zeros((300, 6000), np.float32)
    x[np.arange(300)[:, None], rng.integers(0, 6000, (300, 60))] = 1
    y = rng.normal(size=(300, 1)).astype(np.float32)
    least_squares(x[:5], y[:5])  # which imports what it needs
    tracemalloc.start()
    kernel, bias = least_squares(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * x.nbytes
    assert x @ kernel + bias == pytest.approx(y, abs=1e-3)


def test_a_download_never_gives_the_predictions_of_another_tab(visitor):
    for id in ("first", "second"):
        held.put(
            visitor,
            "predicted",
            Answered(id, "", "", 1, [], pd.DataFrame(), PackedFile(id.encode())),
            1,
        )
    assert predictions_csv(visitor, "second") == b"second"
    with pytest.raises(Refusal, match="replaced"):
        predictions_csv(visitor, "first")


def test_large_work_displaces_only_what_can_be_had_again(open_lab, monkeypatch):
    monkeypatch.setattr("core.runs.datasets.SPARED_BYTES", 0)
    session = open_lab().session("owner")
    source = offer_shop(session)
    table, inputs = session.problem(source), session.dataset(source, Recipe())
    with turns.shared.large("other"):
        assert session.problem(source) is table  # which is not stored yet
    again = session.dataset(source, Recipe())
    assert again is not inputs
    np.testing.assert_array_equal(again.x, inputs.x)

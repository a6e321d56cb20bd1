import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from core.data.housing import FEATURES, housing, unfamiliar
from core.data.predictions import predict_rows
from core.data.tables import read_sheet, understand
from core.data.tabular import Problem, prepare_problem
from core.errors import Refusal
from core.nn.engine import advance
from core.recipe import Recipe
from core.recipe.presets import table_recipe
from core.runs.calls import probes
from pages.components.tables.district import District


def shop(rows=300, seed=0, curved=False):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": rng.uniform(20, 200, rows).round(1),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(1, 80, rows)),
            "town": rng.choice(["Aa", "Bb", "Cc"], rows),
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
        }
    )
    effect = 900 * np.sin(frame.area / 30) if curved else 10 * frame.area
    return frame.assign(
        price=(5000 + effect + 300 * (frame.town == "Bb") + rng.normal(0, 150, rows)).round()
    )


def offer(session, frame, target):
    table = understand(read_sheet(frame.to_csv(index=False).encode(), "shop.csv"))
    problem = Problem.of(table.frame, target, [name for name in frame if name != target])
    return session.offer_table("shop", target, lambda: replace(problem, columns=table.columns))


def linear_rmse(data):
    x, y, cut = data.x.astype(float), data.in_units(data.y), data.train_rows
    misses = LinearRegression().fit(x[:cut], y[:cut]).predict(x[cut:]) - y[cut:]
    return np.sqrt(np.mean(misses**2))


def test_the_housing_split_and_baselines_are_the_reference_ones():
    train, test = train_test_split(np.arange(20_640), test_size=0.2, random_state=42)
    assert list(housing().rows.index) == [*train, *test]
    errors = prepare_problem(housing(), Recipe()).data.baselines().values()
    assert [e["RMSE"] for e in errors] == pytest.approx([1.145, 0.746, 0.462], abs=0.005)


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("min_max", MinMaxScaler), ("standard", StandardScaler)]
)
def test_scalers_match_scikit_learn(scaling, scaler):
    expected = (
        scaler().fit(housing().train[list(FEATURES)]).transform(housing().rows[list(FEATURES)])
    )
    ours = prepare_problem(housing(), Recipe(scaling=scaling)).data.x
    np.testing.assert_allclose(ours, expected, rtol=1e-5, atol=1e-6)


def test_least_squares_matches_scikit_learn_with_one_hot_columns():
    problem = Problem.of(shop(), "price", ["area", "age", "town", "sold"])
    data = prepare_problem(problem, Recipe()).data
    line = LinearRegression().fit(data.x[:240].astype(float), problem.train.price)
    rmse = np.sqrt(np.mean((line.predict(data.x_test) - problem.test.price) ** 2))
    assert data.baselines()["Linear regression"]["RMSE"] == pytest.approx(rmse, rel=1e-4)


@pytest.mark.parametrize("scaling", Recipe.specs()["scaling"].options)
def test_changing_test_rows_changes_nothing_fitted(scaling):
    recipe, features = Recipe(scaling=scaling), ["area", "age", "town", "sold"]
    problem = Problem.of(shop(), "price", features)
    changed = shop()
    changed.loc[problem.test.index, ["area", "age", "town", "price"]] = [1e6, np.nan, "Zz", -1]
    one, other = (
        prepare_problem(p, recipe) for p in (problem, Problem.of(changed, "price", features))
    )
    assert one.inputs == other.inputs
    np.testing.assert_array_equal(one.data.x[:240], other.data.x[:240])
    np.testing.assert_array_equal(one.data.y[:240], other.data.y[:240])


def test_early_stopping_and_the_shortcut_ignore_test_rows(session, train):
    frame = shop(curved=True)
    one = train(offer(session, frame, "price"), table_recipe(300))
    frame.loc[session.problem(one.source).test.index, "price"] = 0
    other = train(
        offer(session, frame.rename(columns={"price": "cost"}), "cost"), table_recipe(300)
    )
    assert other.score.epoch == one.score.epoch > 0
    np.testing.assert_array_equal(other.checkpoint.result[0], one.checkpoint.result[0])


def test_the_shortcut_is_judged_on_rows_that_it_has_not_seen(session, train):
    run = train(offer(session, shop(), "price"), table_recipe(300).but(epochs=1))
    data = session.dataset(run.source, run.recipe)
    x, y = data.x.astype(float), data.in_units(data.y)
    misses = LinearRegression().fit(x[:192], y[:192]).predict(x[192:240]) - y[192:240]
    start = run.history.scores[0]
    assert start.validation_metric == pytest.approx(np.sqrt(np.mean(misses**2)), rel=1e-3)
    assert start.test_metric == pytest.approx(linear_rmse(data), rel=1e-3)


@pytest.mark.parametrize(("curved", "share"), [(False, 1.001), (True, 0.5)])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_match_or_beat_linear_regression(curved, share, seed):
    recipe = table_recipe(300)
    problem = Problem.of(shop(seed=seed, curved=curved), "price", ["area", "age", "town", "sold"])
    data = prepare_problem(problem, recipe).data
    checkpoint, history = advance(recipe, data)
    assert checkpoint.score.test_metric <= share * linear_rmse(data)
    if not curved:  # training must not spoil the line, even though the start is what is kept
        assert history.scores[-1].test_metric <= 1.1 * linear_rmse(data)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_baselines_of_classes_match_scikit_learn(classes):
    frame = shop()
    frame["price"] = pd.qcut(frame.price, classes, labels=list("abc"[:classes])).astype(str)
    data = prepare_problem(Problem.of(frame, "price", ["area", "age", "town"]), Recipe()).data
    line = LogisticRegression().fit(data.x[:240], data.y[:240])
    found = {method: figures["accuracy"] for method, figures in data.baselines().items()}
    assert found["Logistic regression"] == line.score(data.x_test, data.y_test)
    commonest = np.bincount(data.y[:240].astype(int)).argmax()
    assert found["The commonest class"] == np.mean(data.y_test == commonest)


@pytest.mark.parametrize("labels", [["cheap", "dear"], ["cheap", "fair", "=dear"]])
def test_a_category_is_classified_and_new_rows_are_answered(lab, session, train, labels):
    frame = shop(600)
    frame["price"] = pd.cut(frame.area, len(labels), labels=labels)
    run = train(offer(session, frame, "price"), table_recipe(600, classify=True))
    prepared = session.prepared(run.source, run.recipe)
    assert run.score.test_metric > 0.88
    assert prepared.data.baselines()["The commonest class"]["accuracy"] < 0.6

    def answer(content):
        ask = lambda x: lab.call_quick(probes.predict, session.network(run), x)  # noqa: E731
        return predict_rows(content, session.problem(run.source), prepared, ask)

    predicted = answer(b"sold;TOWN;age;area\n2021-01-05;Nowhere;?;25,5\n2021-02-01;Aa;5;195\n")
    assert list(predicted.rows["predicted price"]) == [labels[0], labels[-1]]
    assert any("unfamiliar" in note for note in predicted.notes)
    download = pd.read_csv(io.BytesIO(predicted.csv()), sep=";", decimal=",")
    assert not download["predicted price"].str.startswith("=").any()
    assert list(download.area) == [25.5, 195]
    assert list(download.probability) == list(predicted.rows.probability)
    assert not any("outside the range" in note for note in predicted.notes)
    assert "outside the range" in answer(b"sold,town,age,area\n2021-01-05,Aa,4,8500\n").notes[0]
    with pytest.raises(Refusal, match="area"):
        answer(b"sold,town,age\n2021-01-05,Aa,4\n")


CELLS = st.sampled_from(["", "1", "2.5", "-3", "1e300", "a", "b", "NA", "2020-01-02", "$4", "0"])


@settings(max_examples=40)
@given(st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=2, max_size=4), st.data())
def test_any_table_gives_finite_inputs_or_a_refusal(pools, data):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{i}": rng.choice(pool, 40) for i, pool in enumerate(pools)})
    recipe = Recipe(scaling=data.draw(st.sampled_from(["standard", "quantile", "bins"])))
    try:
        table = understand(read_sheet(frame.to_csv(index=False).encode(), "any.csv")).frame
        prepared = prepare_problem(Problem.of(table, table.columns[-1], list(table)[:-1]), recipe)
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert np.isfinite(prepared.data.x).all()
        assert np.isfinite(prepared.data.y).all()


def test_what_if_knows_what_the_network_has_not_seen():
    assert unfamiliar(vars(District())) == []
    (reason,) = unfamiliar(vars(District(Latitude=33.0, Longitude=-124.0)))
    assert "near" in reason
    assert "House age" in unfamiliar(vars(District(HouseAge=75.0)))[0]

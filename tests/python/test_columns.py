"""Columns of pandas, polars and Arrow as arguments."""

import numpy as np
import pytest

import devmetrics as dm
from checks import near
from devmetrics import _columns

pd, pl, pa = map(pytest.importorskip, ("pandas", "polars", "pyarrow"))

COLUMNS = {
    "pandas": lambda values: pd.Series(values, index=range(len(values), 0, -1)).convert_dtypes(),
    "pandas on Arrow": lambda values: pd.Series(values).convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.Series,
    "Arrow": pa.array,
    "Arrow in chunks": lambda values: pa.chunked_array(
        [pa.array(values)[:1], pa.array(values)[1:]]
    ),
}
each_column = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)


@each_column
def test_inputs_weights_and_groups(column):
    metric = dm.SubgroupMetric(dm.MeanAbsoluteError(), None).update(
        column([1.5, 2.5, 7.0]),
        column([1, 1, 1]),
        groups=column(["day", "day", "night"]),
        weights=column([3, 1, 2]),
    )
    assert metric.compute() == {"day": 0.75, "night": 6}


@each_column
def test_strings_as_texts_ids_and_clusters(column):
    heard, said = column(["turn it off", "go"]), column(["turn it on", "go"])
    assert dm.WordErrorRate().update(heard, said).compute() == 0.25
    assert dm.ChrF().update(heard, said).compute() == (
        dm.ChrF().update(["turn it off", "go"], [["turn it on"], ["go"]]).compute()
    )
    ranked = dm.MRR().update(column([0.9, 0.1, 0.5]), column([0, 1, 1]), ids=column([*"aab"]))
    assert ranked.compute() == 0.75
    assert dm.AdjustedRandScore().update(column([*"aabb"]), column([5, 5, 0, 0])).compute() == 1


@each_column
@pytest.mark.parametrize(
    ("make", "y_pred", "y", "value"),
    [
        (dm.MeanAbsoluteError, [1.5, 2.5, 4.5], [1.25, None, 4.25], 0.25),
        (dm.Accuracy, [3, 1, 2], [3, None, 0], 0.5),
        (dm.Accuracy, [True, True, False], [True, None, True], 0.5),
        (dm.WordErrorRate, ["a b", "c", "d"], ["a b", None, "e f"], 0.5),
    ],
)
def test_a_missing_value_is_named_unless_it_is_masked_out(column, make, y_pred, y, value):
    metric = make()
    with pytest.raises(ValueError, match="y has a missing value in row 1"):
        metric.update(column(y_pred), column(y))
    metric.update(column(y_pred), column(y), mask=column([True, False, True]))
    assert metric.compute() == value


@each_column
def test_a_missing_group_is_named(column):
    with pytest.raises(ValueError, match="groups has a missing value in row 2"):
        dm.SubgroupMetric(dm.Accuracy(), None).update(
            *np.array([[1, 1, 1], [1, 1, 0]]), groups=column([4, 5, None])
        )


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_has_a_column_for_each_class(table):
    scores = table({"cat": [0.9, 0.2, 0.4], "dog": [0, 1, 1]})
    assert near(2 / 3) == dm.Accuracy().update(scores, np.array([0, 1, 0])).compute()


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
def test_numbers_are_borrowed(column):
    given = column(np.arange(5.0))
    assert np.shares_memory(_columns.converted("", {"y": given})["y"], np.asarray(given))


def test_categories_are_groups_by_their_names():
    for groups in pd.Series([*"bab"], dtype="category"), pl.Series([*"bab"], dtype=pl.Categorical):
        metric = dm.SubgroupMetric(dm.Accuracy(), None).update(
            *np.array([[1, 1, 1], [1, 1, 0]]), groups=groups
        )
        assert metric.compute() == {"a": 1, "b": 0.5}


@each_column
def test_a_metric_of_ones_own_and_a_function_take_columns(column):
    y_pred, y = column([1.5, 2.5]), column([1.5, 3.5])
    assert dm.mean_of(lambda y_pred, y: y_pred == y).update(y_pred, y).compute() == 0.5
    assert dm.functional.mean_absolute_error(y_pred, y) == 0.5


@pytest.mark.parametrize("dtype", [object, str])
def test_numpy_arrays_of_strings(dtype):
    assert dm.WordErrorRate().update(*np.array([["a b"], ["a c"]], dtype)).compute() == 0.5

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import submodal as sm

from_features = sm.GraphCut.from_features
TOPICS = [["card", "lost", "stolen", "block", "wallet"], ["transfer", "late", "abroad", "fee", "pending"]]


def customers(size=200, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": rng.lognormal(8, 1, size),
            "age": rng.integers(18, 80, size),
            "city": rng.choice(["Oslo", "New York", "Lima"], size),
            "member": rng.random(size) < 0.3,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=size), "s"),
            "note": [" ".join(rng.choice(TOPICS[row % 2], 5)) for row in range(size)],
        }
    )
    frame.loc[::9, "income"] = np.nan
    frame.loc[::11, "city"] = None
    return frame


def same(one, other):
    return (one.adjacency != other.adjacency).nnz == 0


def purity(gamma, classes):
    edges, classes = gamma.adjacency.tocoo(), np.asarray(classes)
    return np.average(classes[edges.row] == classes[edges.col], weights=edges.data)


def test_the_report_names_each_treatment():
    report = from_features(customers().assign(one=1, row=range(200), void=None)).features.columns
    assert report.to_records().tolist() == [
        ("income", "number", "23 missing"),
        ("age", "number", ""),
        ("city", "category", "19 missing"),
        ("member", "category", ""),
        ("joined", "date", ""),
        ("note", "text", ""),
        ("one", "ignore", "constant"),
        ("row", "ignore", "ids"),
        ("void", "ignore", "empty"),
    ]


@pytest.mark.parametrize(("factor", "shift"), [(1e3, 0), (1e-200, 0), (1e200, 0), (1.8, 32)])
def test_units_do_not_matter(factor, shift):
    frame = customers().assign(row=range(200))
    changed = frame.assign(**{name: frame[name] * factor + shift for name in ("income", "age", "row")})
    assert same(from_features(frame), from_features(changed))


RANDOM = np.random.default_rng(1).choice(10**9, 200, replace=False)
USELESS = {
    "invoice": [f"INV {row:06}" for row in range(len(RANDOM))],
    "shuffled": np.random.default_rng(0).permutation(200) + 1000,
    "with_holes": np.sort(np.random.default_rng(0).choice(600, 200, replace=False)),
    "customer_id": RANDOM,
    "orderId": RANDOM.astype(str),
    "code": [f"C-{number:x}" for number in RANDOM],
    "email": [f"user{number}@example.org" for number in RANDOM],
    "country": "NO",
    "today": pd.Timestamp("2024-01-01"),
    "remark": "nothing to report",
    "blank": " ",
    "nan": np.nan,
}


@pytest.mark.parametrize("name", USELESS)
def test_ids_and_constants_change_nothing(name):
    frame = customers().drop(columns="note")
    assert same(from_features(frame), from_features(frame.assign(**{name: USELESS[name]})))


SPREAD = np.random.default_rng(2).integers(50, size=100)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (np.sort(np.random.default_rng(0).normal(size=100)), "number"),
        (RANDOM[:100], "number"),
        (SPREAD.astype(str), "number"),
        ([*map(str, SPREAD[:98]), "?", "n/a"], "number"),
        ([Decimal(int(number)) / 10 for number in SPREAD], "number"),
        (pd.to_timedelta(SPREAD, "h"), "number"),
        (pd.array([*SPREAD[:99], None], "Int64"), "number"),
        ([*SPREAD[:99], np.inf], "number"),
        ([f"{number:05}" for number in SPREAD], "category"),
        (pd.Categorical(SPREAD), "category"),
        (pd.array([True, False, None, True] * 25, "boolean"), "category"),
        ([f"{number % 12 + 1}/{number % 5 + 1}/2020" for number in SPREAD], "category"),
        (["May", "June", "July", "March"] * 25, "category"),
        ([1, "a", 2.5, None] * 25, "category"),
        ([f"2024-03-{number % 28 + 1:02}" for number in SPREAD], "date"),
        ([f"2024-03-{number % 28 + 1:02}T10:00:00+0{number % 3}:00" for number in SPREAD], "date"),
        ([dt.date(1500 + int(number), 1, 1) for number in SPREAD], "date"),
        (pd.date_range("2024", periods=100, freq="7h", tz="Europe/Oslo"), "date"),
        (pd.period_range("2000", periods=100, freq="M"), "date"),
        ([[number, 1.0, -number] for number in SPREAD[:99]] + [None], "vector"),
        ([["tag", f"t{number}"] for number in SPREAD], "text"),
        ([f"我的银行卡丢了{chr(0x4E00 + number)}" for number in SPREAD], "text"),
    ],
)
def test_the_kind_of_a_column(cells, kind):
    frame = pd.DataFrame({"x": cells})
    features = from_features(frame).features
    assert features.columns.kind["x"] == kind
    assert np.isfinite(features.points).all()
    assert features.points.std() > 0
    np.testing.assert_allclose(features.place(frame[-3:]).points, features.points[-3:], atol=1e-5)


AMOUNTS = np.random.default_rng(3).integers(10**7, size=100) / 100
DAYS = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(9 * SPREAD, "D"))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ([f"${amount:,.2f}" for amount in AMOUNTS], AMOUNTS),
        ([f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")) for amount in AMOUNTS], AMOUNTS),
        ([f"{number}%" for number in SPREAD], SPREAD),
        ([dt.time(*divmod(20 * int(number), 60)) for number in SPREAD], SPREAD),
        *((DAYS.dt.strftime(form), DAYS) for form in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%d %B %Y")),
    ],
)
def test_values_that_are_written_as_text(written, meant):
    features, expected = (from_features(pd.DataFrame({"x": cells})).features for cells in (written, meant))
    np.testing.assert_allclose(features.points, expected.points, atol=1e-5)
    np.testing.assert_allclose(
        features.place(pd.DataFrame({"x": written})[:1]).points, expected.points[:1], atol=1e-5
    )


def test_a_treatment_can_be_overridden():
    frame = customers()
    gamma = from_features(frame, columns={"age": "category", "note": "ignore"})
    assert same(gamma, from_features(frame.drop(columns="note").astype({"age": "category"})))
    assert gamma.features.columns.loc["note"].tolist() == ["ignore", "as asked"]


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_libraries_give_the_same_graph(library):
    pytest.importorskip("pyarrow")
    module, frame = pytest.importorskip(library), customers()
    frame = frame.assign(wait=pd.to_timedelta(frame.age, "D"), place=[[age, 2.0 * age] for age in frame.age])
    table = module.from_pandas(frame) if library == "polars" else module.Table.from_pandas(frame)
    gamma = from_features(frame)
    assert same(from_features(table), gamma)
    np.testing.assert_allclose(gamma.features.place(table).points, gamma.features.points, atol=1e-5)


@pytest.mark.parametrize("form", [list, pd.Series, np.array, pd.DataFrame])
def test_texts_join_those_on_the_same_topic(form):
    assert purity(from_features(form(customers().note.tolist())), np.arange(200) % 2) > 0.99


def test_text_is_heard_among_other_columns():
    assert purity(from_features(customers()), np.arange(200) % 2) > 0.9


def test_one_wild_value_does_not_flatten_a_column():
    rng, classes = np.random.default_rng(0), np.arange(300) % 2
    frame = pd.DataFrame({"x": classes + rng.normal(0, 0.1, 300), "noise": rng.normal(size=300)})
    frame.loc[0, "x"] = 1e12
    assert purity(from_features(frame), classes) > 0.98


def test_times_of_day_are_near_each_other():
    rng, night = np.random.default_rng(0), np.arange(400) % 2
    hours = 24 * rng.integers(12, size=400) + 12 * night + rng.normal(size=400)
    assert purity(from_features(pd.DataFrame({"at": pd.to_datetime(hours, unit="h")})), night) > 0.9


def test_many_levels_are_coded_sparsely():
    shops = np.random.default_rng(0).integers(60, size=900)
    frame = pd.DataFrame({name: [f"{name}{shop}" for shop in shops] for name in "abcd"})
    gamma = from_features(frame.assign(x=np.random.default_rng(1).random(900)), 5)
    assert gamma.features.points.shape == (900, 128)
    assert purity(gamma, shops) > 0.99


def test_common_rows_are_not_cut_off():
    gamma = from_features(pd.concat([customers(12)[["city", "age"]]] * 30, ignore_index=True), 4)
    assert sm.psi(gamma, [0]).value > 0
    assert purity(gamma, np.arange(360) % 12) > 0.5


def test_new_rows_are_placed_alike_after_saving(tmp_path):
    frame = customers().assign(place=[[row % 7, row % 5] for row in range(200)], row=range(200))
    learner = sm.Learner(features=frame)
    learner.save(tmp_path / "saved")
    features, loaded = learner.gamma.features, sm.Learner.load(tmp_path / "saved").gamma.features
    new = customers(30, seed=1).assign(place=None, city="Rome", age=np.nan, extra=0).iloc[:, ::-1]
    assert np.array_equal(loaded.place(new).points, features.place(new).points)
    assert np.isfinite(loaded.place(new).points).all()
    assert loaded.columns.equals(features.columns)
    assert loaded.place(new[:0]).weights.shape == (0, 200)


def test_new_rows_may_write_a_category_in_another_case():
    features, new = from_features(customers()).features, customers(20, seed=1)
    assert np.array_equal(
        features.place(new.assign(city=new.city.str.upper())).points, features.place(new).points
    )


def test_a_new_row_does_not_depend_on_the_others():
    features, new = from_features(customers()).features, customers(20, seed=1)
    alone = [features.place(new[row : row + 1]).points[0] for row in range(20)]
    np.testing.assert_allclose(alone, features.place(new).points, atol=1e-5)


def test_the_callers_frame_is_not_changed():
    frame = customers()
    from_features(frame, nodes=range(200))
    assert frame.equals(customers())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: from_features(frame, columns={"agee": "number"}), "'agee', which the table lacks"),
        (lambda frame: from_features(frame, columns={"age": "int"}), "cannot be treated as 'int'"),
        (lambda frame: from_features(frame, columns=["age"]), "must map names"),
        (lambda frame: from_features(frame, columns={"note": "number"}), "'note' is read as a number"),
        (lambda frame: from_features(frame, columns={"city": "number"}), "'city' is read as a number"),
        (lambda frame: from_features(frame, columns={"note": "vector"}), "lists of numbers"),
        (lambda frame: from_features(np.eye(3), columns={0: "number"}), "data frame"),
        (lambda frame: from_features(frame[["age", "age"]]), "two columns are named 'age'"),
        (lambda frame: from_features(pd.concat([frame, frame])), "more than once"),
        (lambda frame: from_features(frame[[]].assign(id=range(200))), r"'id' is ignored \(ids\)"),
        (lambda frame: from_features(frame.to_dict("list")), "rows or columns"),
        (lambda frame: from_features(frame, nodes="name"), "no column 'name'"),
        (lambda frame: from_features(frame).features.place(frame[["age"]]), "lack the columns"),
        (lambda frame: from_features(frame).features.place(np.eye(6)), "in a data frame"),
        (lambda frame: from_features(frame).features.place(frame.assign(age=frame.note)), "read as a number"),
        (lambda frame: from_features(frame).features.place(frame.assign(age="high")), "holds only"),
        (
            lambda frame: from_features(frame).features.place(frame.assign(city=frame.city + "!")),
            "holds only",
        ),
        (lambda frame: from_features(frame).features.place(frame.iloc[0]), "iloc"),
        (lambda frame: from_features(frame.assign(label=frame.city[:20])), "labels so far"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(customers())

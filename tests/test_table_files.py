"""Tables of features, as people save them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from saved import writer

import submodal as sm
from submodal.io.kinds import table_kind


@pytest.fixture
def file(tmp_path):
    return writer(tmp_path)


ROWS = "007,Zoë,1250.5,2024-01-15,true\n8,#2 fan,,2023-11-02,false\n9,,-4,,true\n"
CLEAN = "id,name,amount,joined,member\n" + ROWS


def check(frame):
    assert frame.index.tolist() == ["007", 8, 9]
    assert frame.name.fillna("gap").tolist() == ["Zoë", "#2 fan", "gap"]
    np.testing.assert_equal(frame.amount.to_numpy(), [1250.5, np.nan, -4])
    assert frame.joined.tolist() == [pd.Timestamp(2024, 1, 15), pd.Timestamp(2023, 11, 2), pd.NaT]
    assert frame.member.tolist() == [True, False, True]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("1250.5", "1.250,5"),
        CLEAN.replace("1250.5", '"$1,250.50"').replace("-4", "(4)"),
        CLEAN.replace("2024-01-15", "15/01/2024").replace("2023-11-02", "02/11/2023"),
        CLEAN.replace("2024-01-15", "15 Jan 2024").replace("2023-11-02", "2 Nov 2023"),
        CLEAN.replace("fan,,", "fan,NA,").replace("9,,", "9,?,"),
        "Members,,,,\nExported,today,,,\n,,,,\n" + CLEAN.replace("\n", "\n\n"),
        "# made by hand, with care\n" + CLEAN,
    ],
)
def test_a_table_however_it_is_saved(file, text):
    check(sm.read_table(file(text, "t.csv")))
    assert table_kind(file(text, "t.csv")) == "features"


def test_other_formats(file, tmp_path):
    pytest.importorskip("openpyxl"), pytest.importorskip("pyarrow")
    frame = sm.read_table(file(gzip.compress(CLEAN.encode()), "t.csv.gz"))
    frame.set_axis(frame.index.astype(str)).to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame(["Notes, in one column"]).to_excel(book, sheet_name="About", index=False)
        frame.to_excel(book, sheet_name="Rows", startrow=2)
    for path in (tmp_path / "t.parquet", tmp_path / "t.xlsx"):
        check(sm.read_table(path))
        assert sm.read_table(path, text=True).name.tolist() == ["Zoë", "#2 fan", ""]
        assert sm.read_labels(path, columns=("id", "name")) == {"007": "Zoë", 8: "#2 fan"}
    with pd.ExcelWriter(tmp_path / "t.xlsx", mode="a") as book:
        frame.to_excel(book, sheet_name="More")
    with pytest.raises(ValueError, match="sheet="):
        sm.read_table(tmp_path / "t.xlsx")
    check(sm.read_table(tmp_path / "t.xlsx", sheet="More"))


def test_cells_as_they_are_written(file):
    path = file('zip,price,note\n01234,1.50,"a, ""b""\nc"\n99999,2,NA\n', "t.csv")
    assert sm.read_table(path, text=True).to_numpy().tolist() == [
        ["01234", "1.50", 'a, "b"\nc'],
        ["99999", "2", "NA"],
    ]
    assert sm.read_table(path).to_numpy()[:, :2].tolist() == [["01234", 1.5], ["99999", 2]]
    assert sm.read_table(path).index.tolist() == [0, 1]
    assert sm.read_table(path, id="ZIP").index.tolist() == ["01234", 99999]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1.5,2\n3,4\n", {}, {0: [1.5, 3], 1: [2, 4]}),
        ("x,3,y\nz,4,y\n", {}, {0: ["x", "z"], 1: [3, 4], 2: ["y", "y"]}),
        ("0,1\n0.5,0.25\n", {}, {"0": [0.5], "1": [0.25]}),
        ("land,2010,2020\nFR,1,2\n", {}, {"land": ["FR"], "2010": [1], "2020": [2]}),
        ("text,label\ntext,a\n", {}, {"text": ["text"], "label": ["a"]}),
        ("colour,shape\nred,flat\n", {}, {"colour": ["red"], "shape": ["flat"]}),
        ("text\nmy card is lost\nhello\n", {}, {"text": ["my card is lost", "hello"]}),
        ("a;b\n1.250;0,5\n", {"decimal": ","}, {"a": [1250], "b": [0.5]}),
        ("a\tb\n1,250\t1\n", {"decimal": ","}, {"a": [1.25], "b": [1]}),
        ("a,b\n01/02/2024,1\n", {"dayfirst": True}, {"a": [pd.Timestamp(2024, 2, 1)], "b": [1]}),
    ],
)
def test_small_tables(file, text, options, expected):
    assert sm.read_table(file(text, "t.csv"), **options).to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a\tb\n1,250\t1\n", {}, "decimal="),
        ("a;b\n1.250;x\n", {}, "decimal="),
        ("a,b\n01/02/2024,1\n", {}, "dayfirst="),
        ("a,b\n2024-01-15,1\n45306,2\n45307,3\n", {}, "45306 among its dates"),
        ("a,b,c\n1,2,3\n4,5", {}, "line 3 .* cut short"),
        ("a,b,c\nx,2,3\nTotal,2,3\n", {}, "total"),
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "line 3 .* no name"),
        ("a,a\n1,2\n", {}, "two columns are called 'a'"),
        ("a,b\n1,2\n1,3\n", {"id": "a"}, "id 1 is repeated"),
        ("a,b\n1,2\n", {"id": "c"}, "no column 'c'"),
        ("a,b\n1,kg\n1,2\n1,3\n1,4\n1,5\n", {}, "'kg' among its numbers"),
    ],
)
def test_refused_tables(file, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        sm.read_table(file(text, "t.csv"), **options)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Age,Amount\n30,800\n58,1000\n", "features"),
        ("text,label\nmy card is lost,card\nhello,chat\n", "features"),
        ("query,intent\n" + "lost card,cards\nhello,chat\n" * 15, "features"),
        ("1,2,3,4,5\n6,7,8,9,0\n", "features"),
        ("source,target,kind,year\n1,2,x,1999\n", "edges"),
        ("# a comment\n1 2\n2 3\n", "edges"),
        ("x,y\nz,w\nw,q\n", "edges"),
        ("title,summary\nRain,It falls\nSun,It shines\n", None),
        ("ham,see you at the gate\nspam,you have won a prize\nham,is it far from here\n", None),
        ("age,source,income,target\n30,web,5,yes\n41,mail,7,no\n", None),
        ("start_date,end_date,score\n2020,2021,3\n2021,2024,4\n", None),
        ("maths,reading\n70,72\n72,70\n", None),
    ],
)
def test_edges_or_features(file, text, kind):
    if kind is None:
        with pytest.raises(ValueError, match="may be features"):
            table_kind(file(text, "t.csv"))
    else:
        assert table_kind(file(text, "t.csv")) == kind


def test_a_public_table_agrees_with_pandas(data):
    path = data / "tables/credit.csv.gz"
    pd.testing.assert_frame_equal(sm.read_table(path), pd.read_csv(path).fillna(np.nan), check_dtype=False)


TEXTS = [f"my card number {i} {'was lost' if i % 3 else 'has not come yet'}" for i in range(12)]


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("closer", ['the screen is 6" wide', 'its screen is 6"'])
def test_a_stray_quote_swallows_no_rows(file, delimiter, closer):
    texts = [*TEXTS[:2], '"best phone ever', *TEXTS[2:8], closer, *TEXTS[8:]]
    lines = [f"{i}{delimiter}{text}\n" for i, text in enumerate(texts)]
    with pytest.raises(ValueError, match="quote in line 4 is not closed"):
        sm.read_table(file(f"id{delimiter}text\n{''.join(lines)}"))


def test_a_quoted_text_of_several_lines_is_one_cell(file):
    frame = pd.DataFrame({"stars": [1, 5], "text": ['Late.\nAnd, at 6", small.\nNo.\n\nNever again', "Fine"]})
    assert sm.read_table(file(frame.to_csv(index=False))).text.tolist() == frame.text.tolist()


def test_one_column_of_texts_is_not_split_at_its_spaces(file):
    path = file("\n".join(["customer review", *TEXTS]), "a.csv")
    assert table_kind(path) == "features"
    assert sm.read_table(path)["customer review"].tolist() == TEXTS
    with pytest.raises(ValueError, match="header=True or False"):
        sm.read_table(path := file("\n".join(TEXTS), "b.csv"))
    assert sm.read_table(path, header=False)[0].tolist() == TEXTS
    bare = ["hello, my card is lost", "where is it", "please, help"]
    assert sm.read_table(file("\n".join(["text", *bare]), "c.csv"))["text"].tolist() == bare
    with pytest.raises(ValueError, match="quotes around texts"):
        sm.read_table(file("text\nhello,my card is lost\nwhere is it\nplease,help\n", "d.csv"))
    with pytest.raises(ValueError, match="may be a title"):
        sm.read_table(file("\n".join(["Reviews", "", "text", *TEXTS]), "e.csv"))


@pytest.mark.parametrize("name", ["# of kids", "% done"])
def test_a_header_that_starts_like_a_comment(file, name):
    table = sm.read_table(file(f"{name},team\n1,red\n2,blue\n3,red\n"))
    assert table.to_dict("list") == {name: [1, 2, 3], "team": ["red", "blue", "red"]}
    assert list(sm.read_table(file("# made, by hand\nkids,team\n1,red\n2,blue\n"))) == ["kids", "team"]
    with pytest.raises(ValueError, match="comment or the header"):
        sm.read_table(file(f"{name},team\nfew,red\nmany,blue\n"))

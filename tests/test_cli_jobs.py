"""The commands label and audit, at the keyboard and through a spreadsheet, from each kind of file."""

import json
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import submodal as sm
from submodal.cli import main

SIZE = 240
TRUTH = {f"r{row}": ["cat", "dog", "eel"][row % 3] for row in range(SIZE)}


def animals(seed=0):
    rng, kind = np.random.default_rng(seed), np.arange(SIZE) % 3
    columns = {"id": list(TRUTH), "Age": (10 * kind + rng.normal(size=SIZE)).round(2)}
    return pd.DataFrame(columns | {"Amount": (-900 * kind + rng.normal(0, 90, SIZE)).round()})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    animals().to_csv("pets.csv", index=False)


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command. The person types ``keys`` first, where None is the truth, and then the truth."""

    def call(line, keys=(), status=0):
        screen, keys = [], iter(keys)

        def person(prompt):
            screen.append(capsys.readouterr().out)
            if "new class" in screen[-1]:
                return next(keys, None) or ""
            node = re.findall(r"(?m)^(?:Row|Node) (\S+)$", "".join(screen))[-1]
            return next(keys, None) or TRUTH[node]

        monkeypatch.setattr("builtins.input", person)
        returned = main(line.split())
        out, err = capsys.readouterr()
        assert returned == status, err
        return err if status else "".join(screen) + out

    return call


def result(name="pets.labeled.csv"):
    return pd.read_csv(name, index_col="node", keep_default_na=False)


def fill(name):
    sheet = pd.read_csv(name, dtype=str, keep_default_na=False)
    sheet["label"] = sheet["label"].where(sheet["label"] != "", sheet["node"].map(TRUTH))
    sheet.to_csv(name, index=False)
    return sheet


def test_the_whole_job_at_the_keyboard(run):
    screen = run("label pets.csv --budget 30")
    table, learner = result(), sm.Learner.load("pets.submodal")
    assert table["label"].to_dict() == TRUTH
    assert set(table.index[table["checked"]]) == set(learner.asked)
    assert (len(learner.asked), len(learner.audits[0].checked)) == (30, 10)
    assert table["probability"].between(0.5, 1).all()
    pd.testing.assert_frame_equal(table[["Age", "Amount"]], animals().set_index("id"), check_names=False)
    statement = learner.audits[0].statement
    assert statement in screen
    assert statement in Path("pets.labeled.guarantee.txt").read_text()
    for shown in ("Label 20 of 20", "Estimated accuracy", "Check 10 of 10", "Amount", "Labelled nearby"):
        assert shown in screen
    assert "Row" not in run("label pets.csv")  # nothing is asked again


def test_skip_undo_quit_and_resume(run):
    screen = run(
        "label pets.csv -k 12 --classes cat,dog,eel", ["/undo", "dgo", "eel", "/u", None, "/skip", "/q"]
    )
    learner = sm.Learner.load("pets.submodal")
    first, second, third = learner.asked[:3]
    assert re.findall(r"Row (\S+)", screen) == [first, second, first, second, third]
    assert (learner.labels, learner.skipped) == ({first: TRUTH[first]}, [second])
    for told in ("nothing to undo", "did you mean 'dog'", "no guarantee", "again to go on"):
        assert told in screen
    assert re.search(r"Row (\S+)", run("label pets.csv"))[1] == third
    assert sm.Learner.load("pets.submodal").spent == 12


def test_a_slip_of_the_finger_makes_no_class(run):
    run("label pets.csv", ["kitten", "kiten", "KITTEN", "/quit"])
    assert list(sm.Learner.load("pets.submodal").labels.values()) == ["kitten", "kitten"]


def test_a_larger_budget_learns_more_and_audits_afresh(run):
    run("label pets.csv -k 12 --checks 4")
    run("label pets.csv -k 24")
    learner = sm.Learner.load("pets.submodal")
    assert [len(audit.checked) for audit in learner.audits] == [4, 4]
    assert result()["checked"].sum() == 24


def test_a_target(run):
    run("label pets.csv --target 0.1")
    (audit,) = sm.Learner.load("pets.submodal").audits
    assert audit.errors <= 0.1 * SIZE
    assert result()["checked"].sum() < SIZE / 2


def test_a_budget_above_the_number_of_rows(run):
    animals().head(20).to_csv("pets.csv", index=False)
    assert "again to go on" not in run("label pets.csv")
    assert result()["checked"].all()


def test_rounds_in_a_spreadsheet_keep_what_people_add(run):
    line = "label pets.csv -k 45 --todo todo.csv"
    run(line)
    sheet = fill("todo.csv")
    sheet.loc[0, "label"], sheet.loc[1, "label"], sheet["remark"] = "?", "", "fine, I think"
    sheet.to_csv("todo.csv", index=False, sep=";", encoding="utf-8-sig")
    assert "1 row to label" in run(line)
    sheet.assign(label=sheet["label"].replace("", "?")).to_csv("todo.csv", index=False)
    rounds = 1
    while "Guarantee" not in run(line):
        fill("todo.csv")
        rounds += 1
    assert 3 <= rounds <= 10
    assert result()["label"].to_dict() == TRUTH
    assert sm.Learner.load("pets.submodal").skipped == sheet["node"][:2].tolist()
    assert (fill("todo.csv")["remark"] == "fine, I think").sum() == len(sheet)


def test_a_sheet_whose_header_came_back_in_capitals(run):
    run(line := "label pets.csv -k 45 --todo todo.csv")
    first = fill("todo.csv")
    first.rename(columns=str.upper).to_csv("todo.csv", index=False)
    run(line)
    assert len(sm.Learner.load("pets.submodal").labels) == len(first)
    assert fill("todo.csv").shape[1] == first.shape[1]


def test_predict_with_every_row_labelled(run):
    table = animals().head(20)
    table.assign(label=table["id"].map(TRUTH)).to_csv("all.csv", index=False)
    assert "Estimate" not in run("predict all.csv")


def test_the_sheet_of_another_job_is_refused(run):
    Path("todo.csv").write_text("node,label\nr7,cat\n")
    assert "not this job's sheet" in run("label pets.csv --todo todo.csv", status=1)


def test_a_changed_table_is_refused_and_a_changed_result_is_kept(run):
    run("label pets.csv -k 9")
    edited = Path("pets.labeled.csv").read_text().replace("r0,cat", "r0,dog")
    Path("pets.labeled.csv").write_text(edited)
    assert "pets.labeled-2.csv" in run("label pets.csv")
    assert Path("pets.labeled.csv").read_text() == edited
    assert "another --ignore" in run("label pets.csv --ignore Age", status=1)
    animals()[::-1].to_csv("pets.csv", index=False)
    assert "has changed since" in run("label pets.csv", status=1)


def test_text_stays_text_on_the_screen_and_in_the_result(run):
    animals().assign(note="=cmd()\x1b[2J\u202e", probability="high").to_csv("pets.csv", index=False)
    screen = run("label pets.csv -k 3")
    assert r"=cmd()\x1b[2J\u202e" in screen
    assert "\x1b" not in screen
    assert result()["note"].str.startswith("'=cmd").all()
    assert (result()["probability_input"] == "high").all()


def test_a_column_of_known_classes_is_no_feature(run):
    known = dict(list(TRUTH.items())[:6])
    animals().assign(species=lambda table: table["id"].map(known)).to_csv("pets.csv", index=False)
    run("label pets.csv --class-column species", ["/quit"])
    learner = sm.Learner.load("pets.submodal")
    assert (learner.labels, list(learner.gamma.features.columns.index)) == (known, ["Age", "Amount"])


def test_new_rows(run):
    run("label pets.csv -k 20")
    animals(seed=1).to_csv("next.csv", index=False)
    run("predict next.csv --job pets.submodal -o classes.csv")
    assert result("classes.csv")["label"].to_dict() == TRUTH


@pytest.mark.parametrize(
    "source",
    ["pets.tsv", "pets.xlsx", "pets.parquet", "pets.npy --ids ids.csv", "links.txt --features pets.csv"],
)
def test_each_kind_of_file(run, source):
    table = animals()
    table.to_csv("pets.tsv", sep="\t", index=False)
    table.to_excel("pets.xlsx", index=False)
    table.to_parquet("pets.parquet")
    np.save("pets.npy", table[["Age"]].to_numpy())
    table[["id"]].to_csv("ids.csv", index=False)
    nx.write_edgelist(nx.Graph((f"r{row}", f"r{row + 3}") for row in range(200)), "links.txt", data=False)
    run(f"label {source} -k 15 -o out.csv")
    assert result("out.csv")["label"].to_dict() == TRUTH
    assert "Guarantee" in run(f"label {source.split()[0]} -o out.csv")


def test_a_table_of_features_is_no_edge_list(run):
    animals()[["Age", "Amount"]].abs().round().astype(int).to_csv("two.csv", index=False)
    assert "--input-format table" in run("select two.csv -k 3", status=1)
    assert f"({SIZE} nodes" in run("select two.csv -k 3 --input-format table")
    animals()[["Age", "Amount"]].to_csv("two.csv", index=False)
    assert f"({SIZE} nodes" in run("select two.csv -k 3")


def test_select_learns_from_the_answers(run):
    run("select pets.csv -k 9 -o first.csv")
    assert list(fill("first.csv")) == ["node", "label", "Age", "Amount"]
    learner = sm.Learner(features=sm.read_table("pets.csv"), labels=sm.read_labels("first.csv"))
    assert set(json.loads(run("select pets.csv -k 4 -l first.csv -f json"))["nodes"]) == set(learner.ask(4))


@pytest.mark.parametrize("name", ["sensors.npy", "bare.csv", "named.csv"])
def test_a_covariance(run, name):
    covariance = sm.datasets.sensors(12).data
    np.save("sensors.npy", covariance)
    np.savetxt("bare.csv", covariance, delimiter=",")
    pd.DataFrame(covariance).to_csv("named.csv")
    Path("values.csv").write_text("node,value\n0,1.5\n7,-2.25\n3,\n")
    found = json.loads(run(f"interpolate {name} --input-format covariance --values values.csv -f json"))
    assert found["value"] == pytest.approx(
        np.asarray(sm.interpolate(sm.MutualInformation(covariance), {0: 1.5, 7: -2.25}))
    )


@pytest.fixture
def guesses():
    wrong = np.arange(SIZE) < 20
    table = animals().assign(guess=np.where(wrong, "yak", list(TRUTH.values())), confidence=1 - wrong / 2)
    table.to_csv("model.csv", index=False)


def test_an_audit_at_the_keyboard_keeps_its_draw_and_hides_the_prediction(run, guesses):
    screen = run("audit model.csv --class-column guess --checks 40", [None, None, "/quit"])
    assert "confidence  " not in screen
    assert "guess" not in screen
    begun = sm.Audit.load("model.audit.submodal").asked
    screen = run("audit model.csv --class-column guess")
    audit = sm.Audit.load("model.audit.submodal")
    assert (audit.asked[: len(begun)], len(audit.checked)) == (begun, 40)
    assert audit.statement in screen
    assert result("model.labeled.csv")["label"].to_dict() == audit.labels
    assert "model.audit.submodal" in run("audit model.csv --class-column guess --checks 50", status=1)


def test_an_audit_to_a_target_in_a_spreadsheet(run, guesses):
    while "Guarantee" not in run("audit model.csv --class-column guess --target 0.05 --todo todo.csv"):
        fill("todo.csv")
    assert sm.Audit.load("model.audit.submodal").met
    assert (result("model.labeled.csv")["label"] == "yak").sum() <= 0.05 * SIZE


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("label pets.csv -k 5 --checks 9", "--checks 9 is more than"),
        ("label pets.csv --target 5", "target"),
        ("label pets.csv --level 95", "level"),
        ("label pets.csv --job pets.csv", "a file of its own"),
        ("label pets.csv --ignore Height", "Height"),
        ("label pets.csv --ids pets.csv", "--ids does not apply"),
        ("label pets.csv -o out.xlsx", "written as CSV"),
        ("label pets.csv --input-format embeddings", ".npy"),
        ("audit pets.csv", "--class-column"),
        ("predict pets.csv", "--labels"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(run, line, cause):
    assert cause in run(line, status=1)
    assert [path.name for path in Path().iterdir()] == ["pets.csv"]


@pytest.mark.parametrize(
    "line", ["pets.labeled.csv", "pets.csv --labels pets.labeled.csv --job new.submodal"]
)
def test_predictions_do_not_come_back_as_answers(run, line):
    run("label pets.csv -k 15")
    first = sm.Learner.load("pets.submodal").labels
    run(f"label {line} -o again.csv", ["/quit"])
    assert result("again.csv").query("checked")["label"].to_dict() == first
    assert list(result("again.csv")) == list(result())


def test_a_new_job_takes_the_answers_of_an_old_one(run):
    run("label pets.csv -k 15")
    run("label pets.csv --labels pets.submodal --job new.submodal", ["/quit"])
    assert sm.Learner.load("new.submodal").labels == sm.Learner.load("pets.submodal").labels


@pytest.mark.parametrize("name", ["id", "customer"])
def test_labels_by_a_column_that_is_not_the_ids_are_refused(run, name):
    animals().drop(columns="id").assign(**{name: [1, *range(1, SIZE)]}).to_csv("t.csv", index=False)
    Path("known.csv").write_text(f"{name},label\n5,cat\n10,dog\n")
    assert f"--id {name}" in run("predict t.csv --labels known.csv", status=1)


def test_an_old_sheet_does_not_undo_a_correction(run):
    run(line := "label pets.csv -k 45 --todo todo.csv")
    sheet = fill("todo.csv")
    run(line)
    Path("fix.csv").write_text(f"node,label\n{sheet['node'][0]},yak\n")
    run("label pets.csv --labels fix.csv", ["/quit"])
    edited = fill("todo.csv")
    edited.loc[1, "label"], edited.loc[2, "label"] = "?", "dgo"
    edited.to_csv("todo.csv", index=False)
    assert "New classes: dgo" in run(line)
    learner = sm.Learner.load("pets.submodal")
    assert learner.labels[sheet["node"][0]] == "yak"
    assert learner.skipped == [sheet["node"][1]]


def test_a_sheet_in_another_encoding(run):
    run(line := "label pets.csv -k 45 --todo todo.csv")
    fill("todo.csv").assign(remark="café").to_csv("todo.csv", index=False, encoding="cp1252")
    assert "--label-encoding" in run(line, status=1)
    run(f"{line} --label-encoding cp1252")
    assert fill("todo.csv")["remark"][0] == "café"


def test_a_budget_too_small_for_the_target_still_gives_a_guarantee(run):
    assert "With 95% confidence" in run("label pets.csv --target 0.01 -k 15")
    assert "With 95% confidence" in run("label pets.csv")
    assert sm.Learner.load("pets.submodal").spent == 15


def test_a_finished_job_ignores_no_option_and_keeps_its_audited_table(run):
    run("label pets.csv -k 30")
    audited = Path("pets.labeled.csv").read_text()
    for option in ("--level 0.99", "--checks 12", "-k 31"):
        assert "the audit is done" in run(f"label pets.csv {option}", status=1)
    run("label pets.csv -k 90", [None, "/quit"])
    assert Path("pets.labeled.csv").read_text() == audited


def test_values_follow_the_rule_for_numbers_in_tables(run):
    Path("values.csv").write_text("node;value\nr0;1.250\nr1;2.500\nr2;900\n")
    assert "--label-decimal" in run(line := "interpolate pets.csv --values values.csv", status=1)
    assert "900 to 2500" in run(f"{line} --label-decimal ,")


def test_no_filled_in_report_is_replaced(run):
    animals().rename(columns={"Age": "score"}).to_csv("t.csv", index=False)
    run(line := "select t.csv -k 6 -o first.csv")
    fill("first.csv")
    assert "may have labels" in run(line, status=1)
    run(line := "predict t.csv -l first.csv -o out.csv")
    run(line)
    Path("out.csv").write_text(Path("out.csv").read_text().replace(",False,", ",True,", 1))
    assert "may have labels" in run(line, status=1)


def test_a_question_mark_withdraws_a_check_and_not_what_it_judges(run):
    animals().assign(label="cat").to_csv("model.csv", index=False)
    run(line := "audit model.csv --checks 9 --todo checks.csv")
    sheet = fill("checks.csv")
    run(line)
    sheet.assign(label=["?", *sheet["label"][1:]]).to_csv("checks.csv", index=False)
    run(line)
    assert sm.Audit.load("model.audit.submodal").skipped == [sheet["node"][0]]

    while "Guarantee" not in run(line := "label pets.csv -k 15 --todo todo.csv"):
        sheet = fill("todo.csv")
    sheet.assign(label=["?", *sheet["label"][1:]]).to_csv("todo.csv", index=False)
    assert "not withdrawn" in run(line, status=1)


def test_options_that_cannot_be_kept_are_refused_before_any_question(run):
    Path("few.txt").write_text("r1\nr2\nr3\n")
    assert "out of reach" in run("label pets.csv --target 0.05 --candidates few.txt --job a", ["/quit"], 1)
    run("label pets.csv", ["/quit"])
    assert "other --candidates" in run("label pets.csv --candidates few.txt", status=1)
    assert "another --header" in run("label pets.csv --no-header", status=1)

"""No paid label is lost: several people, reruns, kills and full disks."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import submodal as sm

GAMMA = sm.GraphCut(nx.cycle_graph(60))


def fresh(**options):
    return sm.Learner(GAMMA, "ral", strategy="random", **options)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "job.db"


def test_two_people_who_save_keep_both_sets_of_answers(path):
    fresh().save(path)
    one, two = sm.Learner.load(path), sm.Learner.load(path)
    one.tell({1: "a", 2: "a", 3: "a"})
    two.tell({2: "a", 3: "b", 4: "b"})
    one.save(path)
    two.save(path)
    both = sm.Learner.load(path)
    assert both.labels == two.labels == {1: "a", 2: "a", 3: "b", 4: "b"}
    assert both.conflicts == {3: ["a", "b"]}
    assert both.to_frame().conflict.tolist() == [None, None, ["a", "b"], None]
    assert "conflicts=1" in repr(both)
    both.tell({3: "a"})  # by someone who has both before them
    assert (both.conflicts, both.labels[3]) == ({}, "a")


@pytest.mark.parametrize("names", [(None, None), ("first", "second")])
def test_a_correction_is_no_conflict_but_another_persons_answer_is(names, path):
    one, two = (fresh().autosave(path, by=name) for name in names)
    one.tell({1: "a", 2: "a"})
    one.tell({1: "b"})
    assert two.labels == {1: "b", 2: "a"}
    two.tell({2: "b"})
    sm.Learner.load(path).autosave(path, by=names[0]).tell({1: "c"})  # the next day
    assert one.conflicts == {2: ["a", "b"]}
    one.forget([2])
    one.tell({2: "b"})
    assert (two.labels, two.conflicts) == ({1: "c", 2: "b"}, {})
    history = two.history()
    assert history.label.tolist() == list("abcabb")
    assert history.status.tolist() == [*["corrected"] * 2, "stands", *["withdrawn"] * 2, "stands"]
    assert history.by.tolist()[3:5] == list(names)


def test_a_person_can_go_back_to_an_earlier_answer():
    learner = fresh()
    for label in "aba":
        learner.tell({1: label})
    learner.forget([1])
    learner.tell({1: "b"})
    assert (learner.labels, learner.conflicts) == ({1: "b"}, {})


def test_forgetting_spares_an_answer_that_one_has_not_seen(path):
    fresh(labels={1: "a"}).save(path)
    one, two = sm.Learner.load(path), sm.Learner.load(path)
    one.tell({1: "b", 2: "b"})
    two.forget([1])
    two.skip([2])
    one.save(path)
    two.save(path)
    assert (two.labels, two.skipped) == ({1: "b", 2: "b"}, [])


def test_the_first_days_cell_can_be_run_again(path):
    def cell(budget=10):
        learner = fresh(labels={0: "wrong", 1: "a"}, budget=budget)
        learner.tell(dict.fromkeys(learner.ask(2), "a"))
        learner.save(path)
        return learner

    week = cell()
    week.budget = 20
    week.tell({0: "right", week.asked[0]: "b"})
    week.forget([1])
    week.run(lambda node: "c").save(path)
    again = cell()
    assert (again.labels, again.spent, again.budget, again.conflicts) == (week.labels, 20, 20, {})
    assert cell(budget=30).budget == 30
    with pytest.raises(ValueError, match="it differs in seed"):
        fresh(seed=1).save(path)
    assert sm.Learner.load(path).labels == week.labels


@pytest.mark.parametrize("shared", ["learner", "file"])
def test_threads_neither_ask_twice_nor_overspend(shared, path):
    team = (
        [fresh(budget=25)] * 4 if shared == "learner" else [fresh(budget=25).autosave(path) for _ in range(4)]
    )
    with ThreadPoolExecutor(4) as pool:
        asked = [node for nodes in pool.map(lambda learner: learner.ask(3), team * 4) for node in nodes]
    team[0].save(path)
    assert len(asked) == 25
    assert sorted(asked) == sorted(sm.Learner.load(path).asked)


def test_threads_share_a_run_and_its_checkpoint(path):
    learner, calls = fresh(budget=30), []

    def oracle(node):
        calls.append(node)
        time.sleep(0.002)
        return node % 2

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda budget: learner.run(oracle, budget, checkpoint=path), [2, None, None]))
    assert sorted(calls) == sorted(sm.Learner.load(path).labels)
    assert len(calls) == 30


def test_a_run_leaves_alone_what_another_person_was_handed(path):
    theirs = fresh(budget=9).autosave(path, by="first").ask(4)
    assert fresh().autosave(path, by="second").run(lambda node: 1).pending == theirs
    assert fresh().autosave(path, by="first").run(lambda node: 1).pending == []


WORKER = """
import sys, submodal as sm
def oracle(node):
    print(node, flush=True)
    return input()
sm.Learner.load(sys.argv[1]).run(oracle, checkpoint=sys.argv[1])
"""


def test_processes_share_the_questions_and_a_killed_ones_come_back(path):
    fresh(budget=20).save(path)
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", WORKER, path], **options) as worker:
        answered = int(worker.stdout.readline())
        worker.stdin.write("theirs\n")
        held = int(worker.stdout.readline())
        learner = sm.Learner.load(path).autosave(path).run(lambda node: "ours")
        worker.kill()
    assert (learner.pending, learner.labels[answered], learner.spent) == ([held], "theirs", 20)
    assert len(learner.run(lambda node: "ours").labels) == 20
    assert list(path.parent.iterdir()) == [path]
    assert sm.Learner.load(shutil.copy(path, path.with_name("copy"))).labels == learner.labels


DIES_WHILE_WRITING = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
connection.execute("PRAGMA cache_size = 1")  # so that the changes reach the file
connection.execute("UPDATE entries SET document = zeroblob(100000)")
os._exit(9)
"""


def test_a_write_that_was_cut_short_is_undone(path):
    fresh(labels={1: "a"}).save(path)
    before = path.read_bytes()
    subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, path], check=False)
    assert path.read_bytes() != before
    assert sm.Learner.load(path).labels == {1: "a"}


def test_a_full_disk_keeps_the_file_whole_and_the_answer_in_memory(path, monkeypatch):
    learner, connect = fresh(labels={1: "a"}).autosave(path), sqlite3.connect

    def cramped(*args, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA max_page_count = 1")  # it cannot be less than the present size
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(OSError, match="full") as caught:
            learner.tell({2: "long" * 5000})
    assert (caught.value.errno, caught.value.filename) == (errno.ENOSPC, os.fspath(path))
    assert sm.Learner.load(path).labels == {1: "a"}
    learner.tell({3: "a"})
    assert sorted(sm.Learner.load(path).labels) == [1, 2, 3]


def test_an_answer_outlives_its_folder(path):
    (folder := path.parent / "gone").mkdir()
    learner = fresh().autosave(folder / "job.db")
    shutil.rmtree(folder)
    with pytest.raises(FileNotFoundError):
        learner.tell({1: "a"})
    learner.autosave(path)
    assert sm.Learner.load(path).labels == {1: "a"}


def test_notes_and_classes_are_saved(path):
    learner = fresh(classes=["b", "a"]).autosave(path)
    learner.note(source="table.csv", columns={"id": 0})
    learner.note(source="other.csv")
    with pytest.raises(ValueError, match="cannot be saved"):
        learner.note(source=object())
    loaded = sm.Learner.load(path)
    assert (loaded.notes, loaded.classes) == ({"source": "other.csv", "columns": {"id": 0}}, ["b", "a"])

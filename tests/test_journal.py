"""The journal under learners and audits."""

import pickle
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp

from submodal.storage import documents, locks
from submodal.storage.journal import Journal, Replay


class Log(list):
    def apply(self, event):
        self.extend(event["nodes"])


def job(**setup):
    return Journal("log", partial(dict, setup or {"size": 3}))


def nodes(journal):
    with Replay(journal, Log).reading() as log:
        return log


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a job?#%20.db"


def test_a_document_comes_back_whole(path, monkeypatch):
    monkeypatch.setattr(documents, "CHUNK_BYTES", 7)
    arrays = [
        np.arange(12, dtype=np.float32).reshape(3, 4).T,
        np.zeros((0, 2)),
        np.array([True]),
        np.array(5),
    ]
    plain = {"b": [(1, "$array"), None, {"tuple": [np.inf]}], "a": '"$csr"'}
    job(arrays=arrays, matrix=sp.eye_array(3, format="csr"), plain=plain).save(path)
    setup = Journal.load(path, "log").setup
    assert setup["plain"] == plain
    assert np.array_equal(setup["matrix"].toarray(), np.eye(3))
    for loaded, array in zip(setup["arrays"], arrays, strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
        assert loaded.flags.writeable


def test_saving_merges_and_everyone_ends_with_the_files_order(path):
    one, two = job(), job()
    replay = Replay(two, Log)
    one.add("note", nodes=["a"])
    two.add("note", nodes=["b"])
    with replay.reading() as log:
        assert log == ["b"]
    for journal in (one, two, one, two):
        journal.save(path)
    with replay.reading() as log:
        assert log == nodes(one) == nodes(Journal.load(path, "log")) == ["a", "b"]


def test_followers_take_turns(path):
    def count(journal):
        replay = Replay(journal, Log)
        journal.follow(path)
        for _ in range(10):
            with replay.writing() as log:
                journal.add("note", nodes=[len(log)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, [job(), job(), *[job()] * 2]))
    assert nodes(Journal.load(path, "log")) == list(range(40))
    assert list(path.parent.iterdir()) == [path]


def test_a_follower_mends_a_file_that_was_deleted_or_put_back(path):
    (journal := job()).follow(path)
    journal.add("note", nodes=[1])
    old = shutil.copy(path, path.with_name("old"))
    path.unlink()
    journal.add("note", nodes=[2])
    shutil.copy(old, path)
    (other := job()).follow(path)
    other.add("note", nodes=[3])
    pickle.loads(pickle.dumps(journal)).add("note", nodes=[4])
    assert nodes(other) == [1, 3, 2, 4]


def test_only_a_job_without_answers_is_replaced(path):
    job(size=1, seed=0).save(path)
    (journal := job(size=2, seed=0)).follow(path)
    journal.add("note", nodes=[1])
    with pytest.raises(ValueError, match=r"another log \(it differs in size\)"):
        job(size=3, seed=0).save(path)
    with pytest.raises(ValueError, match="holds a saved log"):
        Journal.load(path, "audit")
    assert nodes(Journal.load(path, "log")) == [1]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "version 3.*upgrade"),
        ("CREATE VIEW more AS SELECT zeroblob(1e9)", "another kind of database"),
        ("DELETE FROM entries WHERE number = 1", "entry 1 is missing"),
        ("UPDATE entries SET document = replace(document, 'x', 'y')", "checksum"),
        ("DELETE FROM chunks", "checksum"),
    ],
)
def test_an_edited_file_is_refused(statement, message, path):
    journal = job(array=np.ones(3))
    journal.add("note", nodes=["x"])
    journal.add("note", nodes=["z"])
    journal.save(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)
    with pytest.raises(ValueError, match=message):
        Journal.load(path, "log")


@pytest.mark.parametrize("array", ['["<f8",[1000000000000]]', '["|O",[1]]', '["<f8",[-1]]'])
def test_an_array_is_no_more_than_its_bytes(array):
    with pytest.raises(ValueError, match="array"):
        documents.decode(f'{{"$array":{array}}}', iter([bytes(8)]))


def test_a_lock_lasts_as_long_as_its_block(path):
    with locks.holding(path, "name"):
        assert locks.is_held(path, "name")
        assert not locks.is_held(path, "other")
    assert not locks.is_held(path, "name")
    assert not list(path.parent.iterdir())

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
every_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def run(path):
    """What the notebook prints. Any error in a cell is raised."""
    client = NotebookClient(nbformat.read(path, 4), timeout=600, resources={"metadata": {"path": FOLDER}})
    shown = outputs(client.execute())
    assert any("image/png" in output.get("data", {}) for output in shown)
    return "".join(output.get("text", "") for output in shown)


@every_notebook
def test_with_built_in_data(path, monkeypatch):
    monkeypatch.delenv("SUBMODAL_DATA", raising=False)
    assert ("SUBMODAL_DATA is not set" in run(path)) == ("import public" in path.read_text("utf-8"))


@every_notebook
def test_with_public_data(path, data, monkeypatch):
    monkeypatch.setenv("SUBMODAL_DATA", str(data.resolve()))
    assert "SUBMODAL_DATA is not set" not in run(path)


@every_notebook
def test_the_figures_are_stored(path):
    stored = outputs(nbformat.read(path, 4))
    assert any("image/png" in output.get("data", {}) for output in stored)
    assert not any(output.get("name") == "stderr" for output in stored)

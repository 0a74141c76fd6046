import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from sklearn.datasets import load_wine

import submodal as sm
from submodal.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    """The blocks of a page share their variables and their folder. A command prints what the page shows."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    load_wine(as_frame=True).data.to_csv("data.csv", index=False)  # stands for the reader's own table
    variables = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), variables)
            continue
        for command, shown in re.findall(r"^\$ submodal (.*)\n((?:[^$].*\n)*)", code, re.MULTILINE):
            capsys.readouterr()
            assert not main(shlex.split(command))
            assert shown.split() == "".join(capsys.readouterr()).split()
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize("module", [sm, sm.datasets, sm.experiments, sm.functions, sm.plot, sm.relational])
def test_the_reference_has_every_public_name(module):
    words = set(re.findall(r"\w+", (ROOT / "docs" / "api.md").read_text("utf-8")))
    assert set(module.__all__) <= words

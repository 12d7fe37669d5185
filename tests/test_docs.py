"""The examples in the docstrings and the manual run, and print what they say."""

import doctest
import pkgutil
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest

import pcnn_fast

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    module.name for module in pkgutil.walk_packages(pcnn_fast.__path__, "pcnn_fast.") if "__main__" not in module.name
]


def test_docstrings():
    results = [doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS) for name in MODULES]
    assert sum(result.attempted for result in results) > 50
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>> " in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_pages(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def example(name):
    return runpy.run_path(str(ROOT / "docs" / "examples" / name))


def test_fusion_is_nearer_the_sharp_picture_than_its_inputs_are():
    errors = example("fusion.py")["errors"]
    assert errors.pop("fused") < min(errors.values()) / 2


def test_automatic_segments_darken_step_by_step():
    means = list(example("automatic.py")["means"].values())
    assert len(means) >= 2
    assert means == sorted(means, reverse=True)


def test_the_readme_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scores = example("noisy.py")["scores"]
    assert scores["pf.segment"] > 0.9 > scores["Otsu's threshold"]
    assert (tmp_path / "noisy.png").exists()


def test_signatures_recognise_textures():
    guesses = example("signatures.py")["guesses"]
    assert list(guesses) == list(guesses.values())

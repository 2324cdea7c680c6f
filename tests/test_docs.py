"""The pages' examples run, their links resolve, and the API reference is complete."""

import doctest
import inspect
import re
from ast import literal_eval
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

import markovfilter as mf

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read_page(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(read_page(p))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(read_page(page)):
        if language == "python":
            exec(code, names)
            continue
        session = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
        runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
        assert runner.run(session, clear_globs=False).failed == 0
        names = session.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|<!--.*?-->|`.*?`", "", read_page(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def parse_section(public_object, section):
    """Return the type of each entry in a section of a docstring, by name."""
    entries = NumpyDocString(inspect.getdoc(public_object))[section]
    return {entry.name: entry.type for entry in entries}


def test_api_reference_lists_every_public_name():
    listed = re.findall(r"^   (\w+)$", read_page(ROOT / "docs/site/api.rst"), re.MULTILINE)
    assert sorted(listed) == sorted(mf.__all__)


@pytest.mark.parametrize("name", mf.__all__)
def test_documented_defaults_match_the_signature(name):
    public_object = getattr(mf, name)
    documented = {
        parameter: literal_eval(description.partition("default=")[2] or "None")
        for parameter, description in parse_section(public_object, "Parameters").items()
        if re.search("default=|optional", description)
    }
    parameters = inspect.signature(public_object).parameters.values()
    assert documented == {p.name: p.default for p in parameters if p.default is not p.empty}


@pytest.mark.parametrize("estimator", [mf.FilteredEmbedding, mf.FilteredClustering])
def test_documented_attributes_match_the_fitted_estimator(estimator):
    model = estimator(1).fit([[0], [1], [3]])
    fitted = {name for name in dir(model) if re.fullmatch(r"[a-z]\w+_", name)} - {"n_features_in_"}
    shared = parse_section(mf.FilteredEmbedding, "Attributes")
    assert fitted == set(shared | parse_section(estimator, "Attributes"))

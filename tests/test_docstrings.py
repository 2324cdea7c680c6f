"""Every public function, class and method has a complete numpydoc docstring."""

import inspect

import pytest
from numpydoc.validate import validate

import markovfilter as mf

# Sections that are optional (extended summary, see also), and a summary on the opening line.
IGNORED_CHECKS = {"ES01", "SA01", "GL01"}


def list_public_objects():
    for name in mf.__all__:
        yield f"markovfilter.{name}"
        if inspect.isclass(public_class := getattr(mf, name)):
            for member_name, member in inspect.getmembers(public_class, inspect.isfunction):
                if member.__module__.startswith("markovfilter") and member_name[0] != "_":
                    yield f"markovfilter.{name}.{member_name}"


@pytest.mark.parametrize("qualified_name", list(list_public_objects()))
def test_docstring_passes_numpydoc_validation(qualified_name):
    errors = validate(qualified_name)["errors"]
    assert [error for error in errors if error[0] not in IGNORED_CHECKS] == []

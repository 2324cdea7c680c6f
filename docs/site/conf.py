"""Sphinx configuration for `make docs`.

The source directory is the repository's root, so a relative link in a Markdown page has the same
target on the site as in the repository. A linked file that is not a page becomes a download.
"""

import re
import tomllib
from pathlib import Path

from pygments.lexers.python import PythonLexer
from sphinx.application import Sphinx

SITE_DIRECTORY = Path(__file__).parent
METADATA = tomllib.loads((SITE_DIRECTORY / "../../pyproject.toml").read_text("utf-8"))["project"]

project = METADATA["name"]
release = METADATA["version"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "src/**/README.md"]
exclude_patterns = [".*", "build", "docs/site/templates"]
templates_path = [str(SITE_DIRECTORY / "templates")]
myst_heading_anchors = 4
smartquotes_action = "D"  # dashes only: quotes mark string literals

default_role = "py:obj"  # `name` in a docstring links to that object, if it is documented
autodoc_typehints = "none"  # the docstrings give types with their shapes
# Napoleon parses the docstrings, because numpydoc's extension would replace a property's entry
# under "Attributes" with the property's summary line.
napoleon_use_ivar = True
napoleon_use_rtype = False
strip_signature_backslash = True  # keeps the trailing underscore of a fitted attribute

html_theme = "furo"
html_title = f"{project} {release}"
html_extra_path = ["index.html"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False


def add_navigation(app: Sphinx, page_name: str, source: list[str]) -> None:
    """Add the Sphinx markup that would clutter the Markdown files in the repository.

    The sidebar takes its order and titles from the README's table, which must list every page.
    """
    if page_name == root_doc:
        rows = re.findall(r"^\| \[(.+?)\]\((docs/.+?)\.\w+\)", source[0], re.MULTILINE)
        entries = [*(f"{title} <{path}>" for title, path in rows), "CHANGELOG"]
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *entries, "```\n"])
    elif page_name.startswith("src/"):
        source[0] = f"---\norphan: true\n---\n{source[0]}"


def setup(app: Sphinx) -> None:
    app.add_lexer("snakemake", PythonLexer)
    app.connect("source-read", add_navigation)

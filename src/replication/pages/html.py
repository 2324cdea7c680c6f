"""Self-contained HTML pages: the article, and a study's page."""

import base64
import re
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from replication.common.files import format_html_table

_IMAGE_AND_CAPTION = re.compile(r"<p>(<img [^>]*>)</p>\s*<p>(<strong>Figure .*?)</p>", re.DOTALL)


def render_article(
    markdown: str,
    docs_directory: Path,
    results_directory: Path,
    figures_directory: Path,
    versions: str,
) -> str:
    """Render a page of `docs_directory`, embedding the figures and tables that it references."""
    linked: dict[str, Path] = {}

    def embed_image(
        renderer: RendererHTML,
        tokens: Sequence[Token],
        index: int,
        options: OptionsDict,
        env: EnvType,
    ) -> str:
        image = tokens[index]
        return _format_image(figures_directory / Path(str(image.attrs["src"])).name, image.content)

    def rewrite_link(
        renderer: RendererHTML,
        tokens: Sequence[Token],
        index: int,
        options: OptionsDict,
        env: EnvType,
    ) -> str:
        link = tokens[index]
        target = str(link.attrs["href"])
        name = Path(target).name
        if name.endswith((".csv", ".png")):
            generated = {
                f"../results/{name}": results_directory / name,
                f"../figures/{name}": figures_directory / name,
            }
            linked[name] = generated.get(target, docs_directory / target)
            link.attrs["href"] = f"#{name}"
        elif not target.startswith(("#", "http", "../")):
            link.attrs["href"] = f"../{docs_directory.name}/{target}"
        return renderer.renderToken(tokens, index, options, env)

    def add_heading_id(
        renderer: RendererHTML,
        tokens: Sequence[Token],
        index: int,
        options: OptionsDict,
        env: EnvType,
    ) -> str:
        words = re.findall(r"\w+", tokens[index + 1].content.lower().replace("'", ""))
        tokens[index].attrs["id"] = "-".join(words)  # as GitHub names a heading
        return renderer.renderToken(tokens, index, options, env)

    parser = MarkdownIt().enable("table")
    parser.add_render_rule("image", embed_image)
    parser.add_render_rule("heading_open", add_heading_id)
    parser.add_render_rule("link_open", rewrite_link)
    body = parser.render(re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL))
    body = _IMAGE_AND_CAPTION.sub(r"<figure>\1<figcaption>\2</figcaption></figure>", body)
    attachments = sorted(linked.values(), key=lambda path: (path.suffix, path.name))
    body += "<section class=attachments><h2>Tables and further figures</h2>" + "".join(
        map(_format_details, attachments)
    )
    body += f"</section><h2>Versions of this run</h2><pre>{escape(versions)}</pre>"
    return _format_document(markdown.splitlines()[0].lstrip("# "), body)


def render_study(name: str, captions: Mapping[str, str], settings: str, versions: str) -> str:
    """`captions` has the path of each table and figure."""
    parts = [f"<h1>Study: {escape(name)}</h1>", f"<pre>{escape(settings)}</pre>"]
    paths = {Path(path): caption for path, caption in captions.items()}
    for path in (path for path in paths if path.suffix == ".png"):
        caption = f"<strong>{escape(path.name)}.</strong> {escape(paths[path])}"
        image = _format_image(path, path.stem)
        parts.append(f"<figure>{image}<figcaption>{caption}</figcaption></figure>")
    parts.append("<h2>Tables</h2>")
    parts += [_format_details(path, paths[path]) for path in paths if path.suffix == ".csv"]
    parts.append(f"<h2>Versions</h2><pre>{escape(versions)}</pre>")
    return _format_document(name, "".join(parts))


def _format_image(path: Path, description: str) -> str:
    data = base64.b64encode(path.read_bytes()).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'


def _format_details(path: Path, caption: str = "") -> str:
    """Wrap a table or figure in a collapsed element, which a link to it expands."""
    name = escape(path.name)
    is_table = path.suffix == ".csv"
    element = (
        format_html_table(path.read_text(encoding="utf-8"))
        if is_table
        else _format_image(path, path.stem)
    )
    content = f'<div id="{name}"><p>{escape(caption)}</p>{element}</div>'
    return f"<details><summary>{name}</summary>{content}</details>"


def _format_document(title: str, body: str) -> str:
    style = (files(__package__) / "page.css").read_text(encoding="utf-8")
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style><main>{body}</main></html>"
    )

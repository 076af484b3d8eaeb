"""The manual that ships with Reviewer: the README and the pages that it links to, as HTML."""

import re
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reviewer.model.errors import UnusableFileError
from reviewer.model.resources import resource

if TYPE_CHECKING:
    from markdown_it.token import Token


class Section(NamedTuple):
    title: str
    anchor: str
    level: int  # 1 for the page's title
    text: str  # without markup


class Page(NamedTuple):
    path: Path
    html: str
    sections: list[Section]
    links: list[str]  # to other files and to headings, as they are written


def pages() -> list[Page]:
    """The README, and then the pages in the order of its table of contents."""
    readme = _read(resource("").parent / "README.md")
    linked = [readme.path.parent / link for link in readme.links if link.endswith(".md")]
    last_mentions = reversed(dict.fromkeys(reversed(linked)))
    return [readme, *map(_read, last_mentions)]


def _read(path: Path) -> Page:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    try:
        tokens = markdown.parse(path.read_text("utf-8"))
    except OSError as error:
        raise UnusableFileError(f"The manual cannot be read. {path}: {error.strerror}.") from error
    headings: list[tuple[str, str, int]] = []
    texts: list[list[str]] = []
    links: list[str] = []
    for before, token in pairwise(tokens):
        text = _plain_text(token)
        if before.type == "heading_open":
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")  # as GitHub has it
            before.attrSet("id", anchor)
            headings.append((text, anchor, int(before.tag[1])))
            texts.append([])
        if text:
            texts[-1].append(text)
        links += _keep_local_links(token.children or [])
    sections = [Section(*each, "\n".join(text)) for each, text in zip(headings, texts, strict=True)]
    return Page(path, markdown.renderer.render(tokens, markdown.options, {}), sections, links)


def _plain_text(token: "Token") -> str:
    if token.children is None:
        return token.content
    parts = (each for each in token.children if each.type != "image")
    return "".join(" " if each.type == "softbreak" else each.content for each in parts)


def _keep_local_links(tokens: list["Token"]) -> list[str]:
    """Returns them. A link to the web becomes its text and address, so that none is followed."""
    local, address = [], ""
    for token in tokens:
        if token.type == "link_open":
            address = str(token.attrs["href"])
            if ":" in address:
                token.type, token.content = "html_inline", ""
            else:
                local.append(address)
        elif token.type == "link_close" and ":" in address:
            token.type, token.content = "html_inline", f" ({escape(address)})"
    return local

"""Comments in JSON, as editors allow them."""

import re

# The slashes of an address that lacks its quotes begin no comment.
COMMENT = r"(?<![A-Za-z]:)//[^\r\n]*+(?=[\r\n])|/\*.*?\*/"

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_WHOLE_COMMENT = r"(?<![A-Za-z]:)//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
_COMMENTS = re.compile(rf"{_STRING}|({_WHOLE_COMMENT})", re.DOTALL)
_LAST_COMMAS = re.compile(rf"{_STRING}|[\[{{,]\s*+,|(,)(?=\s*+[\]}}])", re.DOTALL)
_NOT_LINE_END = re.compile(r"[^\r\n]")


def has_comments(text: str) -> bool:
    return any(found[1] for found in _COMMENTS.finditer(text))


def without_comments(text: str) -> str:
    """With spaces for each comment and for a comma before a closing bracket, so places stay."""
    if "//" in text or "/*" in text:
        text = _COMMENTS.sub(_blank, text)
    return _LAST_COMMAS.sub(_blank, text) if re.search(r",\s*+[\]}]", text) else text


def _blank(found: re.Match[str]) -> str:
    return _NOT_LINE_END.sub(" ", found[1]) if found[1] else found[0]

"""An assertion's value as promptfoo reads it: from a CSV cell, with variables, as text or list."""

import re
from decimal import Decimal

from reviewer.evaluators.diagnosis import quote
from reviewer.evaluators.rules.check import NotRunError
from reviewer.evaluators.rules.js_patterns import WHITE_SPACE
from reviewer.model.jsonvalue import Json, JsonObject, dumps_text, kind_of

VARIABLE = re.compile(r"\{\{\s*([^\W\d]\w*)\s*\}\}")
_TEMPLATE = re.compile(r"\{[{%#]")
_OUTSIDE = ("file://", "package:")
_PART = re.compile(
    rf'[,{WHITE_SPACE}]*+(?:"((?:\\["\\]|""|[^"])*+)"[{WHITE_SPACE}]*+(?=,|\Z)|([^",][^,]*+)|\Z)'
)
_ESCAPED = re.compile(r'\\(["\\])|"(")')

# A cell that starts with none of these is a text that the output must equal.
_TYPES = """
    agent-rubric answer-relevance bleu classifier i?contains(?:-all|-any)?
    contains-(?:html|json|sql|xml) context-(?:faithfulness|recall|relevance) conversation-relevance
    cost equals factuality finish-reason g-eval gleu guardrails is-(?:html|json|refusal|sql|xml)
    is-valid-(?:openai-)?function-call is-valid-openai-tools-call javascript latency levenshtein
    llm-rubric meteor model-graded-(?:closedqa|factuality) moderation perplexity(?:-score)? pi
    python regex rouge-n ruby search-rubric similar skill-used starts-with tool-call-f1
    trace-(?:error-spans|span-count|span-duration) trajectory:[a-z-]+ webhook word-count
"""
_CELL = re.compile(
    rf"((?:not-)?(?:{'|'.join(_TYPES.split())}))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL
)
_OLD_TYPES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_CELL_THRESHOLD = 0.75  # what promptfoo gives a cell without one, even for a distance


def assertion_of_cell(cell: str) -> JsonObject:
    cell = cell.strip(WHITE_SPACE)
    start, colon, rest = cell.partition(":")
    if colon and start in _OLD_TYPES:
        return {"type": _OLD_TYPES[start], "value": rest}
    if not (found := _CELL.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    name, threshold, value = found.groups()
    assertion: JsonObject = {"type": name}
    if value is not None:
        assertion["value"] = value.strip(WHITE_SPACE)
        if name.endswith(("-all", "-any")):
            try:  # before variables are filled in, so that a comma in one does not split it
                assertion["value"] = split_list(value)
            except ValueError:
                return assertion  # its check names the fault
    if threshold or name.endswith("levenshtein"):
        assertion["threshold"] = float(threshold or _CELL_THRESHOLD)
    return assertion


def rendered(value: Json, variables: JsonObject) -> Json:
    """With each `{{name}}` filled in. Raises NotRunError where that is not enough."""
    if isinstance(value, list):
        return [rendered(each, variables) if isinstance(each, str) else each for each in value]
    if not isinstance(value, str):
        return value
    if value.startswith(_OUTSIDE):
        raise NotRunError(f"Its value {quote(value)} names a file or code, which is never opened.")
    if _TEMPLATE.search(VARIABLE.sub(" ", value)):
        raise NotRunError(f"Its value {quote(value)} needs a template engine.")
    return VARIABLE.sub(lambda found: _variable(found[1], variables), value)


def _variable(name: str, variables: JsonObject) -> str:
    value = variables.get(name)
    if value is None:
        raise NotRunError(f"The record has no variable {quote(name)}.")
    if isinstance(value, list | dict):
        raise NotRunError(f"The variable {quote(name)} is {kind_of(value)}, not one value.")
    text = text_of(value)
    if text.startswith(_OUTSIDE) or _TEMPLATE.search(text):
        raise NotRunError(f"The variable {quote(name)} needs a file, code or a template engine.")
    return text


def text_of(value: Json) -> str:
    """As JavaScript's `String` writes a single value. Raises ValueError for any other."""
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float):
        raise ValueError(f"expected a text or a number; found {kind_of(value)}")
    if isinstance(value, int):
        return dumps_text(value)
    if value and not 1e-6 <= abs(value) < 1e21:
        return repr(float(value)).replace("e-0", "e-")
    return f"{Decimal(repr(value + 0.0)).normalize():f}"


def split_list(text: str) -> list[str]:
    parts, at = [], 0
    while at < len(text):
        if not (found := _PART.match(text, at)):
            raise ValueError(f"the quotation marks of {quote(text)} do not enclose whole entries")
        if found[1] is not None:
            parts.append(_ESCAPED.sub(r"\1\2", found[1]))
        elif found[2]:
            parts.append(found[2].strip(WHITE_SPACE))
        at = found.end()
    return parts

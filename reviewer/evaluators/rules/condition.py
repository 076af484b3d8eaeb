"""A check's `when`: a JMESPath over the record. The paths that it reads are fields of the input."""

import re

from reviewer.evaluators.rules.options import OptionError
from reviewer.model.jsonvalue import Json, JsonObject, dumps_text

# In these nodes only the first child reads the record. The others read what the first one gives.
_CHAINS = {
    *("subexpression", "index_expression", "pipe", "flatten"),
    *("projection", "value_projection", "filter_projection"),
}
_is_bare = re.compile(r"[A-Za-z_][A-Za-z_0-9]*").fullmatch


class Condition:
    def __init__(self, expression: str) -> None:
        import jmespath

        self.expression = expression
        self.paths: list[str] = []
        try:
            tree = self._over_input(jmespath.compile(expression).parsed)
            self._search = jmespath.parser.ParsedResult(expression, tree).search
            self._search({})
        except jmespath.exceptions.JMESPathTypeError:
            pass  # the trial has no values
        except (ValueError, RecursionError) as error:
            reason = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":.")
            problem = f"expected a condition such as format == 'json' ({reason})."
            raise OptionError("when", problem) from None

    def holds(self, input: JsonObject) -> bool:
        """Raises ValueError, TypeError or ArithmeticError for values of the wrong type."""
        value = self._search(input)
        return not (value is None or value is False or value in ("", [], {}))

    def _over_input(self, node: Json) -> Json:
        """The tree with each path into the record replaced by the input's field of that name."""
        if keys := _keys(node):
            return self._field(keys)
        if node["type"] in ("current", "identity"):
            return self._field(["@"])
        if node["type"] in ("literal", "expref"):
            return node
        children = node["children"]
        if node["type"] not in _CHAINS:
            return {**node, "children": list(map(self._over_input, children))}
        return {**node, "children": [self._over_input(children[0]), *children[1:]]}

    def _field(self, keys: list[str]) -> Json:
        quoted = (key if _is_bare(key) else dumps_text(key) for key in keys)
        path = ".".join(quoted) if len(keys) > 1 else keys[0]
        self.paths.append(path)
        return {"type": "field", "value": path, "children": []}


def _keys(node: Json) -> list[str]:
    """The keys of a path such as `a.b`; none for any other node."""
    if node["type"] == "field":
        return [node["value"]]
    parts = list(map(_keys, node["children"])) if node["type"] == "subexpression" else []
    return [key for part in parts for key in part] if all(parts) else []

import json

import pytest

from reviewer.evaluators.rules.build import build


@pytest.fixture(scope="session")
def rule():
    """Makes the rule “r” of the given checks, which are named a, b, c… unless they say so."""

    def make(*checks):
        named = [{"name": name, **check} for name, check in zip("abcdef", checks, strict=False)]
        return build({"name": "r", "check": named}, "r.toml")

    return make


@pytest.fixture(scope="session")
def fault(rule):
    """The short code of a text's cause and the text that it marks, or None for a clear one."""

    def judge(text, *checks):
        cause = rule(*checks).evaluate({"text": text}).cause
        if cause is None:
            return None
        marked = None if cause.start is None else text[cause.start : cause.end]
        return cause.code.split(".", 2)[-1], marked

    return judge


@pytest.fixture(scope="session")
def with_schema():
    def check(schema):
        return {"kind": "json", "schema": "s.json", "schema-files": {"s.json": json.dumps(schema)}}

    return check

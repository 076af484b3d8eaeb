"""A message or transcript calls a tool, and each call names a known tool and fits its schema."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.base import Field
from reviewer.evaluators.characters import is_blank
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError, UncheckableError
from reviewer.evaluators.rules.json_spans import JsonPath, span_of
from reviewer.evaluators.rules.json_text import read_json
from reviewer.evaluators.rules.options import Option, OptionError, Type, suggestion
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject, as_text, kind_of, loads
from reviewer.model.result import Finding

if TYPE_CHECKING:
    from reviewer.evaluators.rules.schema import Schema

# The keys that OpenAI, Anthropic, Gemini, Bedrock, MCP and Inspect AI use.
_USUAL_FIELDS = ("message", "messages", "tool_calls")
_CALL_KEYS = ("tool_calls", "function_call", "functionCall", "toolUse", "function")
_OUTER_KEYS = (
    *("messages", "message", "content", "parts"),
    *("choices", "candidates", "output", "response", "body", "result"),
)
_ARGUMENT_KEYS = ("arguments", "input", "args", "parameters")
_TOOL_LIST_KEYS = (
    "tools",
    "functions",
    "functionDeclarations",
    "function_declarations",
    "function",
)
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_OTHER_ROLES = ("user", "system", "developer", "tool", "function")


class _Call(NamedTuple):
    name: Json
    arguments: Json  # an object, or its JSON text
    path: JsonPath
    name_key: str | None
    arguments_key: str | None


class ToolCall(Check[list[str]]):
    kind = "tool-call"
    label = "Tool call"
    options = (
        Option(
            "tools", Type.FILE, "Tools", "A JSON file with the tools, as sent to the model.", True
        ),
        Option("tools-files", Type.FILES, "Embedded tools file"),
    )
    needs_text = False
    outputs = ("calls", "call", "tool", "path")

    def __init__(self, values: JsonObject) -> None:
        from reviewer.evaluators.rules.schema import Schema

        super().__init__(values)
        try:
            listed = loads(values.get("tools-files", {})[values["tools"]])
        except KeyError:
            raise OptionError("tools", f"the rule has no copy of “{values['tools']}”.") from None
        except ValueError as error:
            raise OptionError("tools", f"it is not JSON ({error}).") from None
        self._tools: dict[str, Schema] = {}
        for tool in _tools(listed):
            schema: Json = next(
                (tool[key] for key in _SCHEMA_KEYS if tool.get(key) is not None), {}
            )
            try:
                self._tools[tool["name"]] = Schema.of(schema)
            except OptionError as error:
                raise OptionError("tools", f"{quote(tool['name'])}: {error.problem}") from None
        if "field" not in values and not self.after:
            meaning = f"Calls for “{self.name}”, if the record has them here."
            self.other_fields = tuple(Field(name, meaning, False, True) for name in _USUAL_FIELDS)

    def demand(self) -> str:
        tools = self.spelled("tools", f"“{self.values['tools']}”")
        return f"must have a tool call, and each must name one of {tools} and fit its schema"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> list[str]:
        names = [subject.field, *(field.name for field in self.other_fields)]
        given = [name for name in names if input.get(name) is not None]
        if not given:
            message = f"Expected a message or a transcript in “{subject.field}”; found none."
            raise UncheckableError(Finding("field-missing", "No message", message, subject.field))
        called: list[str] = []
        checked: set[tuple[str, str]] = set()
        for name in given:
            value, text = input[name], None
            if isinstance(value, str):
                text = subject if name == subject.field else Subject(name, value, value)
                value = _value_of(text, is_only=len(given) == 1)
            earlier = checked.copy()  # a log may give one call in two fields
            for call in _calls(value, ()):
                if (key := (as_text(call.name), as_text(call.arguments))) not in earlier:
                    checked.add(key)
                    called.append(call.name)
                    self._check(call, len(called), name, text, budget)
        if not called:
            raise FailedError(_no_call(subject, given[0]))
        return called

    def details(self, match: list[str]) -> JsonObject:
        return {"calls": match}

    def _check(
        self, call: _Call, number: int, field: str, text: Subject | None, budget: Budget
    ) -> None:
        def part(key: str | None) -> Subject | None:
            path = (*call.path, key) if key else call.path
            return text and text.part(*span_of(text.text, path))

        written, place = as_text(call.arguments), call.name_key
        try:
            schema = self._schema_for(call.name)
            place = call.arguments_key
            _check_arguments(Subject(field, written, written), schema, budget)
        except FailedError as error:
            finding, tool, start, end = error.finding, as_text(call.name), None, None
            if marked := part(place):
                start, end = marked.offset, marked.offset + len(marked.text)
                if place in _ARGUMENT_KEYS and isinstance(call.arguments, dict):
                    try:  # again on the text as it is written, for the argument's own place
                        _check_arguments(marked, self._tools[call.name], Budget())
                    except FailedError as exact:
                        finding, start, end = exact.finding, exact.finding.start, exact.finding.end
            group = groups.found(tool)
            if isinstance(call.name, str) and call.name in self._tools:
                group += f": {finding.group or finding.title.lower()}"
            message = f"Call {number:,}, of {quote(tool)}: {finding.message}"
            finding = replace(finding, message=message, field=field, start=start, end=end)
            details = {"call": number, "tool": call.name, **error.details}
            raise FailedError(replace(finding, group=group), **details) from None

    def _schema_for(self, name: Json) -> "Schema":
        if isinstance(name, str) and name in self._tools:
            return self._tools[name]
        advice = suggestion(as_text(name)[:200], self._tools) if self._tools else "None is offered."
        raise FailedError(
            Finding("unknown-tool", "Unknown tool", f"There is no such tool. {advice}")
        )


def _check_arguments(arguments: Subject, schema: "Schema", budget: Budget) -> None:
    if not isinstance(value := read_json(arguments), dict):
        message = f"Expected an object of arguments; found {kind_of(value)}."
        raise FailedError(Finding("arguments-not-object", "Arguments are not an object", message))
    schema.check(arguments, value, budget)


def _value_of(text: Subject, *, is_only: bool) -> Json:
    """Prose has no calls. What starts as JSON may be a broken call, and must not pass unseen."""
    if text.text.lstrip().startswith(("{", "[")):
        if is_only:
            return read_json(text)
        with suppress(FailedError):
            return read_json(text)
    return None


def _tools(value: Json) -> Iterator[JsonObject]:
    if isinstance(value, list):
        for each in value:
            yield from _tools(each)
    elif isinstance(value, dict) and isinstance(value.get("name"), str):
        yield value
    elif isinstance(value, dict) and (keys := [key for key in _TOOL_LIST_KEYS if key in value]):
        yield from _tools(value[keys[0]])
    elif not isinstance(value, dict) or value.get("type", "function") == "function":
        raise OptionError(
            "tools", f"expected a list of tools, each with a name; found {kind_of(value)}."
        )


def _calls(value: Json, path: JsonPath, *, is_call: bool = False) -> Iterator[_Call]:
    """`is_call` says that the value stands where only calls do."""
    if isinstance(value, list):
        for index, each in enumerate(value):
            yield from _calls(each, (*path, index), is_call=is_call)
    elif not isinstance(value, dict):
        if is_call and value is not None:
            yield _Call(None, {}, path, None, None)
    elif value.get("role") not in _OTHER_ROLES:
        name = next((key for key in ("name", "function") if isinstance(value.get(key), str)), None)
        arguments = next((key for key in _ARGUMENT_KEYS if key in value), None)
        inner = [key for key in _CALL_KEYS if isinstance(value.get(key), dict | list)]
        is_call = is_call or value.get("type") in ("tool_use", "function_call")
        if not inner and (is_call or (name and arguments and "role" not in value)):
            given = value[arguments] if arguments else {}
            yield _Call(value[name] if name else None, given, path, name, arguments)
            return
        for key in (*inner, *_OUTER_KEYS):
            yield from _calls(value.get(key), (*path, key), is_call=key in inner)


def _no_call(subject: Subject, field: str) -> Finding:
    code, title = "no-call", "No tool call"
    if is_blank(subject.text):
        return Finding(code, title, f"Expected a tool call in “{field}”; found none.", field)
    finding = subject.expected(code, title, "a tool call", 0, len(subject.text))
    return replace(finding, group=groups.other_content(subject.text) or groups.PROSE_ALONE)

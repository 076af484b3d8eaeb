"""JSON Schemas: their files, gathered locally, and checking a value within the time limit."""

import posixpath
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote as quote_url
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import jsonschema
from jsonschema.exceptions import best_match
from referencing import Registry, Specification
from referencing.exceptions import NoSuchResource, Unresolvable
from referencing.jsonschema import specification_with

from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import FailedError, UncheckableError, tag
from reviewer.evaluators.rules.js_patterns import compile_schema_pattern
from reviewer.evaluators.rules.json_spans import span_of
from reviewer.evaluators.rules.options import OptionError, suggestion
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.rules.schema_limits import limited, limits
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, dumps_text, loads
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.result import Finding

if TYPE_CHECKING:
    from regex import Pattern

_DEFAULT_DIALECT = "json-schema.org/draft/2020-12/schema"
_DIALECTS: dict[str, Any] = {
    _DEFAULT_DIALECT: jsonschema.Draft202012Validator,
    "json-schema.org/schema": jsonschema.Draft202012Validator,
    "json-schema.org/draft/2019-09/schema": jsonschema.Draft201909Validator,
    "json-schema.org/draft-07/schema": jsonschema.Draft7Validator,
    "json-schema.org/draft-06/schema": jsonschema.Draft6Validator,
    "json-schema.org/draft-04/schema": jsonschema.Draft4Validator,
}
# Stands for the schema's folder, so that no real path is stored. It is deep enough for any “../”.
_FOLDER = "file:///" + "_/" * 32
_INLINE = "schema"  # stands for the file name of a schema that has no file
_PATTERN_BYTES = 256 << 20  # of all the compiled patterns of one schema

# The span of the value at a path, or of its key.
Locate = Callable[[Sequence[str | int], bool], tuple[int, int]]


class Schema:
    def __init__(self, name: str, files: dict[str, str]) -> None:
        def read(name: str) -> str:
            if name not in files:
                raise _problem(name, "the rule has no copy of it")
            return files[name]

        self._bundle = _Bundle(name, read)
        self.formats = self._bundle.formats  # the names that its `format` keywords give
        self._validator = limited(self._bundle.dialect)(
            {"$ref": self._bundle.uri}, registry=self._bundle.registry
        )

    @staticmethod
    def of(value: Json) -> "Schema":
        """A schema that a record holds. It can refer to no file. Raises OptionError."""
        return _inline(dumps_text(value))

    def check(
        self,
        subject: Subject,
        value: Json,
        budget: Budget,
        locate: Locate | None = None,
        formats: jsonschema.FormatChecker | None = None,
    ) -> None:
        """Pass `locate` where the subject is not the value's JSON text."""
        try:
            with limits(self._bundle.patterns, budget, len(subject.text)):
                validator = self._validator
                if formats:
                    validator = validator.evolve(format_checker=formats)
                errors = list(validator.iter_errors(value))
        except RecursionError:
            message = "The schema’s references loop, or the JSON is nested too deeply for them."
            finding = subject.finding("schema-too-deep", "Too deep for the schema", message)
            raise UncheckableError(finding) from None
        except (ArithmeticError, AttributeError, TypeError, ValueError, Unresolvable) as failure:
            # A part in another draft than the whole is only partly checked beforehand.
            message = f"The schema could not be applied: {one_line(str(failure), 120)}"
            finding = subject.finding("schema-unusable", "Schema could not be applied", message)
            raise UncheckableError(finding) from None
        if (error := best_match(errors)) is not None:
            pointer = "".join(f"/{_escaped(step)}" for step in error.absolute_schema_path)
            finding = _finding(subject, error, pointer, locate or partial(_locate, subject.text))
            raise FailedError(finding, path=error.json_path, schemaPath=pointer)


@lru_cache(maxsize=256)
def _inline(text: str) -> Schema:
    schema = Schema(_INLINE, {_INLINE: text})
    if schema._bundle.pattern_bytes + len(text) > _PATTERN_BYTES >> 8:
        _inline.cache_clear()  # so that at most one large schema is kept
    return schema


def _locate(text: str, path: Sequence[str | int], is_key: bool) -> tuple[int, int]:
    return span_of(text, path, key=is_key)


def _escaped(step: str | int) -> str:
    return str(step).replace("~", "~0").replace("/", "~1")


def _finding(subject: Subject, error: Any, pointer: str, locate: Locate) -> Finding:
    steps = [str(step) for step in error.absolute_schema_path]
    code = ".".join(["schema", *map(tag, steps)])
    title = f"Schema fails at {one_line(pointer or '/', 80)}"
    where = one_line(error.json_path, 80)
    rule = "no value"
    if error.validator:
        rule = f"{error.validator} {one_line(dumps_text(error.validator_value), 80)}"
    path, key = list(error.absolute_path), _unexpected_key(error)
    start, end = locate(path if key is None else [*path, key], key is not None)
    if error.validator == "required" and isinstance(error.validator_value, list):
        missing = next(name for name in error.validator_value if name not in error.instance)
        at = subject.location(start)
        message = f"Expected the key {quote(missing)} in {where}, the object at {at}."
        code, title = f"{code}.{tag(missing)}", f"{title} ({quote(missing)})"
        return subject.finding(code, title, message, start, start + 1)
    return subject.expected(code, title, f"{rule} for {where}", start, end)


def _unexpected_key(error: Any) -> str | None:
    if error.validator == "additionalProperties" and "patternProperties" not in error.schema:
        known = error.schema.get("properties", {})
        return next((key for key in error.instance if key not in known), None)
    return None


def read_files(path: Path) -> dict[str, str]:
    """The text of a schema file and of every file that it needs."""

    def read(name: str) -> str:
        file = path.parent / name
        try:
            if not file.is_file():
                raise _problem(name, f"there is no such file ({file})")
            if file.stat().st_size > RECORD_BYTES:
                raise _problem(name, f"it is larger than {RECORD_BYTES >> 20} MiB")
            return file.read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise _problem(name, f"it cannot be read ({error})") from None

    return _Bundle(path.name, read).files


class _Bundle:
    """A schema with every file that it refers to, and its patterns compiled."""

    def __init__(self, name: str, read: Callable[[str], str]) -> None:
        self._read = read
        self.files: dict[str, str] = {}  # by their path from the first one's folder
        self.patterns: dict[str, Pattern[str]] = {}
        self.pattern_bytes = 0
        self.formats: set[str] = set()
        self._wanted: str | None = None
        self._name = name
        self.dialect = cast(Any, None)  # the first file's dialect
        root = self._load(name)
        self._specification: Specification[Json] = specification_with(
            self.dialect.ID_OF(self.dialect.META_SCHEMA)
        )
        resource = self._specification.create_resource(root)
        self.uri = own = _FOLDER + quote_url(name)
        with suppress(ValueError):
            declared = urldefrag(urljoin(own, resource.id() or "")).url
            # Relative references start from a declared $id, unless it has no path, as a URN.
            self.uri = declared if urlsplit(declared).path.startswith("/") else own
        self.registry: Registry[Json] = Registry().with_resource(self.uri, resource)
        try:
            while missing := self._walk():
                path = posixpath.relpath(
                    unquote(urlsplit(missing).path),
                    posixpath.dirname(unquote(urlsplit(self.uri).path)),
                )
                resource = self._specification.create_resource(self._load(path))
                self.registry = self.registry.with_resource(missing, resource)
            self.registry = self.registry.crawl()
        except (ValueError, TypeError, AttributeError) as error:  # from an odd $id or pointer
            raise _problem(self._name, f"its references cannot be followed ({error})") from None

    def _load(self, name: str) -> Json:
        self.files[name] = self._read(name)
        try:
            schema = loads(self.files[name])
        except ValueError as error:
            raise _problem(name, f"it is not JSON ({error})") from None
        declared = schema.pop("$schema", None) if isinstance(schema, dict) else None
        dialect = str(declared or _DEFAULT_DIALECT).rstrip("#").partition("://")[2]
        if declared is not None and dialect not in _DIALECTS:
            raise _problem(name, f"its $schema is not known. {suggestion(dialect, _DIALECTS)}")
        own = _DIALECTS[dialect] if declared else self.dialect or _DIALECTS[_DEFAULT_DIALECT]
        self.dialect = self.dialect or own
        if own is not self.dialect:
            schema["$schema"] = own.ID_OF(own.META_SCHEMA)
        _check_schema(own, name, schema)
        return schema

    def _walk(self) -> str | None:
        """Visit every reachable part. Gives the address of the first file that is still needed."""
        registry = Registry(retrieve=self._record_missing).combine(self.registry.crawl())  # type: ignore[call-arg]
        start = registry.resolver().lookup(self.uri)
        waiting, seen = [(start.contents, start.resolver)], set()
        remote: list[str] = []
        targets: list[tuple[str, Any]] = []
        while waiting or targets:
            if not waiting:
                # A reference may lead to a part that no check of a whole file has covered.
                reference, target = targets.pop()
                if id(target.contents) not in seen and "#/" in reference:
                    _check_schema(self.dialect, reference, target.contents)
                waiting.append((target.contents, target.resolver))
            schema, resolver = waiting.pop()
            if not isinstance(schema, dict) or id(schema) in seen:
                continue
            seen.add(id(schema))
            self._compile_patterns(schema)
            if "format" in schema:
                self.formats.add(str(schema["format"]))
            for part in self._specification.subresources_of(schema):
                if isinstance(part, dict):
                    resource = self._specification.create_resource(part)
                    waiting.append((part, resolver.in_subresource(resource)))
            for reference in [schema[key] for key in ("$ref", "$dynamicRef") if key in schema]:
                self._wanted = None
                try:
                    target = resolver.lookup(reference)
                except Unresolvable:
                    if self._wanted is None:
                        problem = f"$ref “{reference}” points to nothing"
                        raise _problem(self._name, problem) from None
                    if self._is_local(reference, self._wanted):
                        return self._wanted
                    remote.append(reference)  # unless a file still to come has it as its $id
                    continue
                targets.append((reference, target))
        if remote:
            problem = f"$ref “{remote[0]}” is not a relative path, and nothing is ever fetched"
            raise _problem(self._name, f"{problem}. Save a copy beside the schema and name that")
        return None

    def _record_missing(self, uri: str) -> Any:
        self._wanted = uri
        raise NoSuchResource(uri)

    def _is_local(self, reference: str, uri: str) -> bool:
        written = unquote(reference).partition("#")[0]
        is_relative = not (written.startswith("/") or ":" in written or "\\" in written)
        return is_relative and urlsplit(uri)[:2] == urlsplit(self.uri)[:2]

    def _compile_patterns(self, schema: dict[str, Json]) -> None:
        patterns = list(schema.get("patternProperties", ()))
        for pattern in [*patterns, *([schema["pattern"]] if "pattern" in schema else [])]:
            try:
                if pattern not in self.patterns:
                    self.patterns[pattern] = compile_schema_pattern(pattern)
                    self.pattern_bytes += sys.getsizeof(self.patterns[pattern])
            except ValueError as error:
                raise _problem(self._name, f"pattern {quote(pattern)}: {error}") from None
            if self.pattern_bytes > _PATTERN_BYTES:
                raise _problem(self._name, "its patterns together are too large to compile")


def _check_schema(validator_class: Any, name: str, schema: Json) -> None:
    try:
        with limits({}, Budget(), RECORD_BYTES):
            validator_class.check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        problem = f"it is not a JSON Schema: at {error.json_path}, {error.message[:200]}"
        raise _problem(name, problem) from None
    except RecursionError:
        raise _problem(name, "it is nested too deeply") from None


def _problem(name: str, problem: str) -> OptionError:
    return OptionError("schema", f"“{name}”: {problem}{'' if problem[-1] in '.?' else '.'}")

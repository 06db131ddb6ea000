"""Validation that knows where each value came from."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeVar, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from evalkit.problems import LoadError, Problem, closest, unknown
from evalkit.text import show
from evalkit.yamlfile import KeyPath, YamlFile

T = TypeVar("T")

_WANTED = {
    "string_type": "text",
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "list_type": "a list",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "float_type": "a number",
    "float_parsing": "a number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
}


class Invalid(ValueError):
    """Says what is wrong with a value, or with the part of it that `path` leads to."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class Origin(NamedTuple):
    """One item of a YAML file, or an object that came from Python and has only a label."""

    label: str
    file: YamlFile | None = None
    item: int = 0
    line: int = 0


class Node:
    """A value from the user, and the way back to the place where it was written."""

    __slots__ = ("origin", "path", "value")

    def __init__(self, value: Any, origin: Origin, path: tuple[str | int, ...] = ()) -> None:
        self.value = value
        self.origin = origin
        self.path = path

    def child(self, key: str | int) -> "Node":
        return Node(self.value[key], self.origin, (*self.path, key))

    def error(self, message: str, *below: str | int) -> LoadError:
        label, file, item, first_line = self.origin
        if file is None:
            return LoadError(Problem(message, label))
        line, _ = file.locate(item, (*self.path, *below))
        return LoadError(file.problem(message, line or first_line))

    def choose(self, what: str, choices: Iterable[str]) -> str:
        """The choice that this value names, in any letter case."""
        known = list(choices)
        if choice := _same_word(self.value, known):
            return choice
        raise self.error(unknown(what, "" if self.value is None else self.value, known))

    def parse(self, annotation: type[T]) -> T:
        """Validate the value. Where text is meant it stays as typed, and choices match in any letter case."""
        validate, value = _validator(annotation), self.value  # type: ignore[arg-type]
        while True:
            try:
                return validate(value, by_name=False)  # type: ignore[no-any-return]
            except ValidationError as failure:
                errors = failure.errors(include_url=False)
            repairs = [(error["loc"], text) for error in errors if (text := self._meant(error))]
            repaired = _replaced(value, repairs)
            if repaired == value:
                raise LoadError(*self._explain(errors, annotation))
            value = repaired

    def _meant(self, error: ErrorDetails) -> str | None:
        if error["type"] == "literal_error":
            return _same_word(error["input"], _literal_choices(error))
        if error["type"] == "string_type" and self.origin.file:
            return self.origin.file.locate(self.origin.item, (*self.path, *error["loc"]))[1]
        return None

    def _explain(self, errors: list[ErrorDetails], annotation: Any) -> Iterator[Problem]:
        misspelt = {
            (*error["loc"][:-1], closest(str(error["loc"][-1]), _keys_at(annotation, error["loc"][:-1])))
            for error in errors
            if error["type"] == "extra_forbidden"
        }
        for error in errors:
            if error["type"] == "missing" and error["loc"] in misspelt:
                continue
            below = (*error["loc"], *getattr(error.get("ctx", {}).get("error"), "path", ()))
            yield from self.error(_message(error, annotation, self.path), *below).problems


@cache
def _validator(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        annotation.model_rebuild()  # Otherwise the adapter and the model would each build the schema.
    return TypeAdapter(annotation).validator.validate_python


def _same_word(word: object, choices: list[str]) -> str | None:
    if not isinstance(word, str):
        return None
    if word in choices:
        return word
    return next((choice for choice in choices if choice.casefold() == word.strip().casefold()), None)


def _literal_choices(error: ErrorDetails) -> list[str]:
    return re.findall(r"'([^']*)'", error["ctx"]["expected"])


def _replaced(value: Any, changes: list[tuple[tuple[str | int, ...], str]]) -> Any:
    """A copy with text put at each path; the original may be shared through an alias."""
    below: dict[str | int, list[tuple[tuple[str | int, ...], str]]] = {}
    for path, text in changes:
        if not path:
            return text
        below.setdefault(path[0], []).append((path[1:], text))
    if isinstance(value, dict) and below:
        return {key: _replaced(member, below.get(key, [])) for key, member in value.items()}
    if isinstance(value, list) and below:
        return [_replaced(member, below.get(index, [])) for index, member in enumerate(value)]
    return value


def _keys_at(annotation: Any, path: KeyPath) -> list[str]:
    model = _model_in(annotation)
    fields = {field.alias or name: field for name, field in model.model_fields.items()} if model else {}
    for position, step in enumerate(path):
        if isinstance(step, str) and step in fields:
            return _keys_at(fields[step].annotation, path[position + 1 :])
    return list(fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _message(error: ErrorDetails, annotation: Any, above: KeyPath) -> str:
    kind, path, given = error["type"], error["loc"], error["input"]
    names = [step for step in (*above, *path) if isinstance(step, str)] or ["the value"]
    name = names[-1]
    if kind == "extra_forbidden":
        return unknown("key", name, _keys_at(annotation, path[:-1]))
    if kind == "missing":
        return f'missing key "{name}"'
    if given is None or kind in ("string_too_short", "too_short"):
        return f"{name} is empty"
    if kind == "literal_error":
        # Under `expect`, the keys after the field's are matchers.
        return unknown(names[1] if names[0] == "expect" else name, given, _literal_choices(error))
    if kind == "value_error":
        return f"{name}: {error['ctx']['error']}"
    if kind in _WANTED:
        return f"{name} must be {_WANTED[kind]}, not {show(given, 60)}"
    return f"{name}: {error['msg'].removeprefix('Input ')}"

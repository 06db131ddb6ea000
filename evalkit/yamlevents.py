"""Plain data from libyaml's event stream, which is far quicker than `yaml.load` and keeps positions."""

import re
from collections.abc import Callable, Iterator
from sys import intern
from typing import Any

import yaml
from yaml._yaml import CParser

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 64
_BYTES_PER_VALUE = 16

# Only JSON's spellings are typed, so `no`, `1:30`, `007` and dates stay text.
_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?").fullmatch
_TYPED_STARTS = frozenset(["", *"-0123456789tTfFnN~"])
_MERGE: Any = object()
_AWAITING_KEY: Any = object()
_IN_LIST: Any = object()
_AT_TOP: Any = object()


class Spelled(str):
    """A scalar exactly as typed, and its line."""

    line: int

    @classmethod
    def at(cls, text: str, line: int) -> "Spelled":
        spelled = cls(text)
        spelled.line = line
        return spelled


class Refused(Exception):
    """The rest of the file cannot be read."""

    def __init__(self, message: str, event: Any) -> None:
        super().__init__(message)
        self.line: int = event.start_mark.line + 1


def items(
    data: bytes, report: Callable[[str, int], None], *, split_lists: bool, spelled: bool = False
) -> Iterator[tuple[int, Any]]:
    """Yield the line and value of each document or, with `split_lists`, of each entry of a top-level list.

    With `spelled`, every scalar is a `Spelled`. One flat loop, because this is most of a large run's time.
    """
    next_event: Callable[[], Any] = CParser(data).get_event
    anchors = _Anchors(MAX_BYTES - len(data))
    outer: list[tuple[Any, Any, Any]] = []
    container: Any = None
    key = _AT_TOP
    value: Any
    in_top_list = False
    while True:
        event = next_event()
        kind = type(event)
        if kind is yaml.ScalarEvent:
            value = Spelled.at(event.value, event.start_mark.line + 1) if spelled else intern(event.value)
            if event.tag is not None:
                _check_tag(event, report)
            if key is _AWAITING_KEY and event.anchor is None:
                key = value
                if key == "<<" and event.implicit[0]:
                    key = _MERGE
                if key in container:
                    report(f'duplicate key "{value}"', event.start_mark.line + 1)
                continue
            if value[:1] in _TYPED_STARTS and event.implicit[0] and not spelled:
                value = _typed(value)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if event.tag is not None:
                _check_tag(event, report)
            if split_lists and key is _AT_TOP and not in_top_list and kind is yaml.SequenceStartEvent:
                in_top_list = True
                continue
            if len(outer) == MAX_DEPTH:
                raise Refused(f"nested more than {MAX_DEPTH} deep", event)
            outer.append((container, key, event))
            container, key = ({}, _AWAITING_KEY) if kind is yaml.MappingStartEvent else ([], _IN_LIST)
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            if not outer:
                in_top_list = False
                continue
            value = container
            container, key, event = outer.pop()
            if kind is yaml.MappingEndEvent and _MERGE in value:
                value = _merged(value, event)
        elif kind is yaml.AliasEvent:
            value = anchors.expand(event, len(outer))
        elif kind is yaml.StreamEndEvent:
            return
        else:
            continue

        if event.anchor is not None and kind is not yaml.AliasEvent:
            anchors.define(event.anchor, value)
        if key is _IN_LIST:
            container.append(value)
        elif key is _AT_TOP:
            yield event.start_mark.line + 1, value
        elif key is _AWAITING_KEY:
            raise Refused("a key must be plain text; quote a value that starts with { or [", event)
        else:
            container[key] = value
            key = _AWAITING_KEY


def _typed(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER(text):
        return float(text) if number.lastindex else int(text)
    return text


def _check_tag(event: Any, report: Callable[[str, int], None]) -> None:
    if event.tag.removeprefix("tag:yaml.org,2002:") not in ("str", "map", "seq"):
        report("YAML tags are not supported; quote a value that starts with !", event.start_mark.line + 1)


def _merged(mapping: dict[str, Any], start: Any) -> dict[str, Any]:
    bases = mapping.pop(_MERGE)
    for base in bases if isinstance(bases, list) else [bases]:
        if not isinstance(base, dict):
            raise Refused("<< takes a mapping or a list of mappings", start)
        for key, value in base.items():
            mapping.setdefault(key, value)
    return mapping


class _Anchors:
    """Aliases share values, so what they would expand to is counted before anything copies it."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._values: dict[str, Any] = {}
        self._extents: dict[str, tuple[int, int]] = {}

    def define(self, name: str, value: Any) -> None:
        self._values[name] = value
        self._extents.pop(name, None)

    def expand(self, alias: Any, depth: int) -> Any:
        name = alias.anchor
        if name not in self._values:
            raise Refused(f"*{name} has no finished anchor above it; quote a value that starts with *", alias)
        if name not in self._extents:
            self._extents[name] = _extent(self._values[name], {})
        size, height = self._extents[name]
        self._room -= size
        if self._room < 0:
            raise Refused(f"aliases expand this file past {MAX_BYTES // 2**20} MiB", alias)
        if depth + height > MAX_DEPTH:
            raise Refused(f"nested more than {MAX_DEPTH} deep", alias)
        return self._values[name]


def _extent(value: Any, measured: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """The size in bytes and the depth of a value with its aliases written out."""
    if not isinstance(value, dict | list):
        return _BYTES_PER_VALUE + (len(value) if isinstance(value, str) else 0), 0
    if id(value) not in measured:
        members = [*value, *value.values()] if isinstance(value, dict) else value
        parts = [_extent(member, measured) for member in members]
        measured[id(value)] = (
            _BYTES_PER_VALUE + sum(size for size, _ in parts),
            1 + max((height for _, height in parts), default=0),
        )
    return measured[id(value)]

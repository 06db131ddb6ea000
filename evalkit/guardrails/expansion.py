"""The expansions that need no running shell: braces, tildes and `$'...'` escapes."""

import re

from .limits import Reading
from .tokens import HOME, UNKNOWN, clean

# Quoted characters are swapped for stand-ins until expansion is over.
_SPECIAL = "{},.~*?["
_STAND_INS = "".join(chr(0xD810 + index) for index in range(len(_SPECIAL)))
PROTECT = str.maketrans(_SPECIAL, _STAND_INS)
RESTORE = str.maketrans(_STAND_INS, _SPECIAL)

_LONGEST_SEQUENCE = 64
_BRACE_SYNTAX = re.compile(r"[{},]|\.\.(?!\})")
_SEQUENCE = re.compile(
    r"(?:([-+]?\d{1,18})\.\.([-+]?\d{1,18})|([A-Za-z])\.\.([A-Za-z]))(?:\.\.[-+]?(\d{1,18}))?", re.ASCII
)
_TILDE = re.compile(r"(\w+=)?~([\w.+-]*)(?=/|\Z)", re.ASCII)
_ESCAPE = re.compile(
    r"\\(?:([0-7]{1,3})|(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})|(c.|x\{)|(.))",
    re.ASCII | re.DOTALL,
)
_NAMED_ESCAPES = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def expand_braces(text: str, reading: Reading) -> list[str]:
    """Every word that `a{b,c}` or `{1..3}` stands for, in bash's order."""
    expanded = []
    pending = [("", text)]
    while pending:
        done, rest = pending.pop()
        group = _first_group(rest, reading)
        if group is None:
            expanded.append(done + rest)
            continue
        start, end, choices = group
        for choice in reversed(choices):
            reading.spend_word()
            reading.spend_characters(len(done) + len(rest))
            pending.append((done + rest[:start] + choice, rest[end:]))
    return expanded


def _first_group(text: str, reading: Reading) -> tuple[int, int, list[str]] | None:
    start = text.find("{", 2 if text.startswith("{}") else 0)
    while start >= 0:
        depth, cuts, has_dots = 0, [start], False
        for mark in _BRACE_SYNTAX.finditer(text, start + 1):
            reading.spend_characters(len(mark[0]))
            if mark[0] == "{":
                depth += 1
            elif depth:
                depth -= mark[0] == "}"
            elif mark[0] == ",":
                cuts.append(mark.start())
            elif mark[0] == "..":
                has_dots = True
            elif len(cuts) > 1:
                parts = [text[a + 1 : b] for a, b in zip(cuts, [*cuts[1:], mark.start()], strict=True)]
                with reading:
                    return (
                        start,
                        mark.end(),
                        [word for part in parts for word in expand_braces(part, reading)],
                    )
            elif has_dots:
                return start, mark.end(), _sequence(text[start + 1 : mark.start()])
        start = text.find("{", start + 1)
    return None


def _sequence(body: str) -> list[str]:
    match = _SEQUENCE.fullmatch(body)
    if not match:
        return [UNKNOWN if "," in body.translate(RESTORE) else "{" + body + "}"]
    first, last = (int(match[1]), int(match[2])) if match[1] else (ord(match[3]), ord(match[4]))
    step = int(match[5] or 1) or 1
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if len(values) > _LONGEST_SEQUENCE:
        return [UNKNOWN]
    if match[3]:
        return [chr(value) if chr(value).isalpha() else UNKNOWN for value in values]
    padded = any(re.match(r"-?0\d", end) for end in (match[1], match[2]))
    return [str(value).zfill(max(len(match[1]), len(match[2])) if padded else 0) for value in values]


def expand_tilde(text: str) -> str:
    match = _TILDE.match(text)
    if not match:
        return text
    user = match[2]
    folder = {"": HOME, "+": ".", "root": "/root"}.get(user)
    if folder is None:
        folder = f"/home/{user}" if user[0].isalpha() else UNKNOWN
    return (match[1] or "") + folder + text[match.end() :]


def decode_ansi_c(body: str) -> str:
    """The value of `$'body'`, which ends at its first NUL."""
    return _ESCAPE.sub(_decode_escape, body).partition("\0")[0]


def _decode_escape(match: re.Match[str]) -> str:
    octal, hexadecimal, rare, named = match.groups()
    if rare:
        return UNKNOWN
    if named:
        return _NAMED_ESCAPES.get(named, match[0])
    code = int(octal, 8) & 0xFF if octal else int(hexadecimal[1:], 16)
    if code == 0:
        return "\0"
    return (code <= 0x10FFFF and clean(chr(code))) or UNKNOWN

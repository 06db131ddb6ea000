"""Reads one shell word: its quotes, escapes, variables and substitutions."""

import re
from collections.abc import Callable

from .expansion import PROTECT, RESTORE, decode_ansi_c, expand_braces, expand_tilde
from .limits import Reading, Unreadable
from .tokens import ASSIGNMENT, HOME, UNKNOWN, Token, Word

_PLAIN = re.compile(r"""[^ \t\n|&;()<>\\'"$`]+""")
_PLAIN_IN_QUOTES = re.compile(r"""[^\\"$`]+""")
_PLAIN_IN_EXPANSION = re.compile(r"""[^\\'"$`(){}<>#]+""")
_CONTINUATIONS = re.compile(r"(?:\\\n)*")
_SINGLE_QUOTED = re.compile(r"'([^']*)'")
_ANSI_C_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_BACKTICKED = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_VARIABLE = re.compile(r"[A-Za-z_](?:\w|\\\n)*+|[\d@*#?$!-]", re.ASCII)
_PARAMETER = re.compile(r"[#!]?(?:\w+|[@*#?$!-])", re.ASCII)
# What single quotes mean inside ${...} depends on the operator, so only inert ones are read.
_INERT_QUOTES = re.compile(r"""'[^'"$`\\}]*'|\$'(?:\\[nrt])+'""")
_HOME_PARAMETER = re.compile(r"HOME(?::?[-?].*|%/)?", re.DOTALL)
_INERT_PARAMETER = re.compile(
    r"#?(?:\w+|[@*#?$!-])(?:\[(?:[@*]|-?\d+)\])?(?:(?::?[-+?]|[#%/^,]).*|:[\d :-]+|@[QULu])?",
    re.ASCII | re.DOTALL,
)
_ARRAY_GAP = re.compile(r"(?:[ \t\n]|\\\n|#[^\n]*)*+")
_SHELL_VARIABLE = re.compile(r'"?\$(?:SHELL|BASH|\{(?:SHELL|BASH)(?::?[-?][^}]*)?\})"?')
_GLOB = re.compile(r"[*?\[]")

# Tokenizes (text, start, whether a closing parenthesis ends it), and says where it stopped.
ScriptReader = Callable[[str, int, bool, Reading], tuple[list[Token], int]]


class Draft:
    """A word before brace and tilde expansion."""

    __slots__ = ("evaluates", "parts", "source", "splits", "substitutions")

    def __init__(self) -> None:
        self.source = ""
        self.parts: list[str] = []
        self.substitutions: list[list[Token]] = []
        self.splits = self.evaluates = False

    def add_quoted(self, text: str) -> None:
        self.parts.append(text.translate(PROTECT))

    def add_unknown(self, *, splits: bool) -> None:
        self.parts.append(UNKNOWN)
        self.splits |= splits

    def absorb(self, inner: "Draft") -> None:
        self.substitutions += inner.substitutions
        self.evaluates |= inner.evaluates

    def as_one_word(self) -> Word:
        return self._finish("".join(self.parts), self.substitutions)

    def as_words(self, reading: Reading) -> list[Word]:
        text = "".join(self.parts)
        if "{" not in text:
            return [self._finish(text, self.substitutions)]
        texts = expand_braces(text, reading)
        if not any(quote in self.source for quote in "'\""):
            texts = [text for text in texts if text]
        return [self._finish(text, [] if index else self.substitutions) for index, text in enumerate(texts)]

    def _finish(self, text: str, substitutions: list[list[Token]]) -> Word:
        if "~" in text:
            text = expand_tilde(text)
        is_glob = _GLOB.search(text) is not None and text not in ("[", "[[")
        if not text.isascii():
            text = text.translate(RESTORE)
        is_process = text == UNKNOWN and self.source.startswith(("<(", ">("))
        is_shell = text == UNKNOWN and _SHELL_VARIABLE.fullmatch(self.source) is not None
        return Word(text, is_glob, self.splits, self.evaluates, tuple(substitutions), is_process, is_shell)


class Scanner:
    """A position in shell text."""

    def __init__(self, text: str, position: int, reading: Reading, read_script: ScriptReader) -> None:
        self.text = text
        self.position = position
        self._reading = reading
        self._read_script = read_script
        self._is_heredoc = False

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def skip(self, literal: str) -> bool:
        found = self.text.startswith(literal, self.position)
        if found:
            self.position += len(literal)
        return found

    def peek(self, count: int = 1) -> str:
        return self.text[self.position : self.position + count]

    def word(self) -> Draft:
        """The word that starts here, which must exist."""
        self._reading.spend_word()
        draft, start = Draft(), self.position
        while True:
            if plain := self.take(_PLAIN):
                draft.parts.append(plain[0])
            character = self.peek()
            if character in " \t\n|&;)":
                break
            if character == "'":
                draft.add_quoted(self._take_quoted(_SINGLE_QUOTED))
            elif self.skip("\\"):
                escaped = self.peek()
                self.position += len(escaped)
                if not escaped:
                    self._reading.distrust("ends in a backslash")
                draft.add_quoted(escaped.strip("\n"))
            elif character == "(" and ASSIGNMENT.fullmatch(self.text, start, self.position):
                self._array(draft)
            elif not self._quotes_or_expansion(draft, quoted=False):
                break
        if self.position == start:
            raise Unreadable("is not valid shell syntax")
        draft.source = self.text[start : self.position].replace("\\\n", "")
        return draft

    def heredoc_body(self) -> Word:
        """The rest of the text, read as the body of a heredoc whose delimiter is not quoted."""
        draft, self._is_heredoc = Draft(), True
        self._interpolate(draft, in_heredoc=True)
        return draft.as_one_word()

    def arithmetic(self, draft: Draft) -> None:
        """Reads from just after `((` to just after `))`."""
        inner, start, depth = Draft(), self.position, 0
        with self._reading:
            while depth or self.peek() != ")":
                if self.take(_PLAIN_IN_EXPANSION) or self._quotes_or_expansion(inner, quoted=True):
                    continue
                character = self.peek()
                if character in "'\\" or (character == "#" and not self.text[self.position - 1].isdigit()):
                    raise Unreadable("has arithmetic that cannot be read")
                depth += (character == "(") - (character == ")")
                self.position += 1
        if not self.skip("))"):
            raise Unreadable("has arithmetic that cannot be read")
        source = self.text[start : self.position]
        if inner.substitutions and (self._is_heredoc or re.search(r"[`'#\\]|<<|\bcase\b", source)):
            # bash can lose count of the parentheses, and run the whole of it as a subshell.
            self._reading.distrust("has arithmetic that cannot be read")
        # bash evaluates a variable's value in turn, and runs any substitution in its subscripts.
        inner.evaluates |= re.search(r"[A-Za-z_$`]", source) is not None
        draft.absorb(inner)
        draft.add_unknown(splits=False)

    def _take_quoted(self, pattern: re.Pattern[str]) -> str:
        match = self.take(pattern)
        if not match:
            raise Unreadable("has a quote that is never closed")
        return match[1]

    def _quotes_or_expansion(self, draft: Draft, *, quoted: bool) -> bool:
        if self.skip('"'):
            self._interpolate(draft, in_heredoc=False)
        elif self.skip("$"):
            self._dollar(draft, quoted=quoted)
        elif self.peek() == "`":
            self._backticks(draft, escapable="$`\\", splits=not quoted)
        elif not quoted and (self.skip("<(") or self.skip(">(")):
            self._substitution(draft, splits=False)
        else:
            return False
        return True

    def _interpolate(self, draft: Draft, *, in_heredoc: bool) -> None:
        escapable = "$`\\" if in_heredoc else '$`\\"'
        while True:
            if plain := self.take(_PLAIN_IN_QUOTES):
                draft.add_quoted(plain[0])
            if self.skip('"'):
                if not in_heredoc:
                    return
                draft.add_quoted('"')
            elif self.skip("$"):
                self._dollar(draft, quoted=True)
            elif self.peek() == "`":
                self._backticks(draft, escapable=escapable, splits=False)
            elif self.skip("\\\n"):
                continue
            elif self.skip("\\"):
                escaped = self.peek()
                self.position += len(escaped)
                draft.add_quoted(escaped if escaped in escapable else "\\" + escaped)
            elif in_heredoc:
                return
            else:
                raise Unreadable("has a quote that is never closed")

    def _dollar(self, draft: Draft, *, quoted: bool) -> None:
        self.take(_CONTINUATIONS)
        if self.skip("(("):
            self.arithmetic(draft)
        elif self.skip("("):
            self._substitution(draft, splits=not quoted)
        elif self.skip("{"):
            self._parameter(draft, quoted=quoted)
        elif variable := self.take(_VARIABLE):
            name = variable[0].replace("\\\n", "")
            if name == "HOME":
                draft.parts.append(HOME)
            else:
                draft.add_unknown(splits=not quoted or name == "@")
        elif self.peek() == "[":
            raise Unreadable("has arithmetic that cannot be read")
        elif not quoted and self.peek() == "'":
            draft.add_quoted(decode_ansi_c(self._take_quoted(_ANSI_C_QUOTED)))
        elif not quoted and self.peek() in (",", "}"):
            draft.add_unknown(splits=True)  # brace expansion may put a name after it
        elif quoted or self.peek() != '"':
            draft.parts.append("$")

    def _substitution(self, draft: Draft, *, splits: bool) -> None:
        with self._reading:
            tokens, self.position = self._read_script(self.text, self.position, True, self._reading)
        draft.substitutions.append(tokens)
        draft.add_unknown(splits=splits)

    def _backticks(self, draft: Draft, *, escapable: str, splits: bool) -> None:
        def unescape(match: re.Match[str]) -> str:
            return "" if match[1] == "\n" else match[1] if match[1] in escapable else match[0]

        script = re.sub(r"(?s)\\(.)", unescape, self._take_quoted(_BACKTICKED))
        self._reading.spend_characters(len(script))
        with self._reading:
            draft.substitutions.append(self._read_script(script, 0, False, self._reading)[0])
        draft.add_unknown(splits=splits)

    def _parameter(self, draft: Draft, *, quoted: bool) -> None:
        inner, start = Draft(), self.position
        if not self.take(_PARAMETER):
            raise Unreadable("has a ${...} that cannot be read")
        with self._reading:
            while not self.skip("}"):
                if self.take(_PLAIN_IN_EXPANSION) or self.take(_INERT_QUOTES):
                    continue
                if self.peek() in "'" or self.peek(2) == "$'":
                    raise Unreadable("has a ${...} that cannot be read")
                if not self._quotes_or_expansion(inner, quoted=False):
                    self.position += 2 if self.peek() == "\\" else 1
        body = self.text[start : self.position - 1].replace("\\\n", "")
        if body.endswith("@P"):
            self._reading.distrust("runs the value of a variable as a prompt")
        inner.evaluates |= not _INERT_PARAMETER.fullmatch(body)
        draft.absorb(inner)
        if _HOME_PARAMETER.fullmatch(body):
            draft.parts.append(HOME)
        else:
            draft.add_unknown(splits=not quoted or "@" in body)

    def _array(self, draft: Draft) -> None:
        self.position += 1
        with self._reading:
            while self.take(_ARRAY_GAP) and not self.skip(")"):
                element = self.word()
                if element.source.startswith("["):
                    self._reading.distrust("has array subscripts that cannot be read")
                draft.absorb(element)
        draft.add_unknown(splits=False)

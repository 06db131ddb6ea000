"""Splits shell text into simple commands and the symbols between them.

tree-sitter-bash cannot be trusted with this step. Without reporting an error, it joins lines after
a three-stage pipeline, splits `a\\<newline>b` and `$x/$y/z` into two words, ends heredocs early, and
misses substitutions in heredocs, backticks and `${...}`. So it is given only the structure.
"""

import re

from .limits import Reading, Unreadable
from .scanner import Draft, Scanner
from .tokens import ASSIGNMENT, UNKNOWN, Redirect, Simple, Symbol, Token, Word

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*+")
_BLANKS_AND_COMMENT = re.compile(r"(?:[ \t]|\\\n)*+(?:#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||\|&|;;&|;;|;&|&(?!>)|[|;()]")
_REDIRECT = re.compile(
    r"(\d+(?=[<>])|\{\w+\}(?=[<>]))?(<<<|<<-|<<|<>|<&|>&|>>|>\||&>>|&>|<(?!\()|>(?!\())", re.ASCII
)
_SPLIT_OPERATOR = re.compile(r"[&|;<>(](?:\\\n)++[&|;<>(]|<(?:\\\n)++-|\d(?:\\\n)++[<>]")
_EMPTY_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_TEST_OPERATOR = re.compile(r"&&|[|()\n]|[<>](?!\()")
# `time` is read as a wrapper program, except before what only the reserved word can time.
_TIMED_SYNTAX = re.compile(
    r"(?:[ \t]+-p)?(?:[ \t]+--)?[ \t]*(?=\(|\w+\+?=|(?:[{!]|\[\[|if|for|while|until|case|time)\s)"
)
_LINE = re.compile(r"[^\n]*\n?")
_CONTINUED_LINE = re.compile(r"(?:[^\n\\]|\\.?)*+\n?", re.DOTALL)

_BLOCK_ENDS = frozenset({")", "}", "fi", "done", "esac"})
_AFTER_A_LIST = frozenset({"then", "elif", "else", "fi", "do", "done", "}", "esac"})
_BEFORE_A_LIST = frozenset({"if", "while", "until", "{"})
_INVALID = "is not valid shell syntax"


def tokenize(text: str, reading: Reading) -> list[Token]:
    """The tokens up to the first fault, if any: bash runs the lines before a syntax error."""
    if "\\\n" in text and _SPLIT_OPERATOR.search(text):
        reading.distrust("continues a line in the middle of an operator")
    lexer = _Lexer(text, 0, False, reading)
    try:
        reading.spend_characters(len(text))
        lexer.run()
    except Unreadable as error:
        reading.distrust(error)
    return lexer.tokens


def _read_script(text: str, start: int, parenthesised: bool, reading: Reading) -> tuple[list[Token], int]:
    lexer = _Lexer(text, start, parenthesised, reading)
    lexer.run()
    return lexer.tokens, lexer.scanner.position


class _Lexer:
    def __init__(self, text: str, start: int, parenthesised: bool, reading: Reading) -> None:
        self.tokens: list[Token] = []
        self.scanner = Scanner(text, start, reading, _read_script)
        self._reading = reading
        self._parenthesised = parenthesised
        self._open_parentheses = 0
        self._command: Simple | None = None
        self._heredocs: list[tuple[Redirect, bool]] = []

    def run(self) -> None:
        scanner = self.scanner
        while scanner.take(_BLANKS_AND_COMMENT) and scanner.peek():
            if scanner.skip("\n"):
                self._end_statement()
                self._read_heredocs()
            elif self._command is None and scanner.skip("(("):
                self._arithmetic_command()
            elif redirect := scanner.take(_REDIRECT):
                self._redirect(redirect[1] or "", redirect[2])
            elif self._parenthesised and not self._open_parentheses and scanner.skip(")"):
                break
            elif operator := scanner.take(_OPERATOR):
                self._operator(operator[0])
            else:
                self._word(scanner.word())
        else:
            if self._parenthesised:
                raise Unreadable("has a substitution that is never closed")
        if self._heredocs:
            raise Unreadable("has a heredoc that is never closed")

    def _emit(self, text: str, function_name: str | None = None) -> None:
        self._reading.spend_token()
        self._command = None
        self.tokens.append(Symbol(text, [], function_name))

    def _current_command(self) -> Simple:
        if self._command is None:
            self._reading.spend_token()
            self._command = Simple([], [], [], [])
            self.tokens.append(self._command)
        return self._command

    def _ended_block(self) -> Symbol | None:
        last = self.tokens[-1] if self.tokens else None
        return last if isinstance(last, Symbol) and last.text in _BLOCK_ENDS else None

    def _end_statement(self) -> None:
        if self._command is not None or self._ended_block():
            self._emit(";")

    def _operator(self, text: str) -> None:
        self._open_parentheses += (text == "(") - (text == ")")
        if text == ";" and self._parenthesised and self._heredocs:
            # bash 5.2 can drop this semicolon, and so join two commands.
            self._reading.distrust("has a heredoc that cannot be read")
        if text in (";;", ";&", ";;&"):
            self._emit(";;")
            self._case_patterns()
        else:
            self._emit("|" if text == "|&" else text)

    def _word(self, draft: Draft) -> None:
        if self._command is None and self._reserved_word(draft):
            return
        command = self._current_command()
        if not command.words and ASSIGNMENT.match(draft.source):
            command.assignments.append(draft.as_one_word())
        else:
            command.words.extend(draft.as_words(self._reading))

    def _reserved_word(self, draft: Draft) -> bool:
        word = draft.source
        if word in _AFTER_A_LIST:
            self._end_statement()
            self._emit(word)
        elif word in _BEFORE_A_LIST:
            self._emit(word)
        elif word == "!":
            # tree-sitter cannot negate a block. Reading `! x` as `<nothing> || x` finds the same
            # commands, and likewise stops `&&` from meaning that x succeeded.
            self._current_command()
            self._emit("||")
        elif word in ("for", "select"):
            self._loop_header()
        elif word == "case":
            self._case_header()
        elif word == "[[":
            self._test()
        elif word == "function":
            name = self._next_word().source
            self.scanner.take(_EMPTY_PARENTHESES)
            self._emit("f()", name)
        elif word in ("in", "]]"):
            raise Unreadable(_INVALID)
        elif not draft.substitutions and self.scanner.take(_EMPTY_PARENTHESES):
            self._emit("f()", word)
        else:
            return word == "time" and not self._follows_pipe() and bool(self.scanner.take(_TIMED_SYNTAX))
        return True

    def _follows_pipe(self) -> bool:
        return any(isinstance(last, Symbol) and last.text == "|" for last in self.tokens[-1:])

    def _next_word(self) -> Draft:
        self.scanner.take(_BLANKS_AND_COMMENT)
        return self.scanner.word()

    def _skip_empty_lines(self) -> None:
        while self.scanner.take(_BLANKS_AND_COMMENT) and self.scanner.skip("\n"):
            self._read_heredocs()

    def _arithmetic_command(self) -> None:
        draft = Draft()
        self.scanner.arithmetic(draft)
        self._current_command().words.extend([Word("(("), draft.as_one_word(), Word("))")])
        self._end_before_reserved_word()

    def _test(self) -> None:
        scanner, words = self.scanner, self._current_command().words
        words.append(Word("[["))
        while scanner.take(_BLANKS):
            if scanner.peek() == "#" or (scanner.peek() == "\n" and self._heredocs):
                raise Unreadable("has a [[ test that cannot be read")
            if not scanner.take(_TEST_OPERATOR):
                draft = scanner.word()
                words.append(draft.as_one_word())
                if draft.source == "]]":
                    break
        self._end_before_reserved_word()

    def _end_before_reserved_word(self) -> None:
        """`if [[ x ]] then` needs no semicolon."""
        self.scanner.take(_BLANKS)
        if self.scanner.peek().isalpha() or self.scanner.peek() == "}":
            self._end_statement()

    def _loop_header(self) -> None:
        """Reads `for x in a b` as `while x=a x=b`: a loop whose head makes those assignments."""
        scanner = self.scanner
        self._emit("while")
        if scanner.take(_BLANKS) and scanner.skip("(("):
            self._arithmetic_command()
            return
        name = scanner.word().source
        assignments = self._current_command().assignments
        self._skip_empty_lines()
        if not scanner.skip("in"):
            assignments.append(Word(f"{name}={UNKNOWN}"))
            scanner.skip(";")
            self._end_statement()
            return
        while scanner.take(_BLANKS_AND_COMMENT) and scanner.peek() not in ";\n":
            values = scanner.word().as_words(self._reading)
            assignments.extend(value._replace(text=f"{name}={value.text}") for value in values)

    def _case_header(self) -> None:
        self._emit("case")
        self._current_command().subjects.append(self._next_word().as_one_word())
        self._skip_empty_lines()
        if self.scanner.word().source != "in":
            raise Unreadable(_INVALID)
        self._emit("in")
        self._case_patterns()

    def _case_patterns(self) -> None:
        scanner = self.scanner
        self._skip_empty_lines()
        opened = scanner.skip("(")
        pattern = self._next_word()
        if pattern.source == "esac" and not opened:
            self._emit("esac")
            return
        subjects = self._current_command().subjects
        subjects.append(pattern.as_one_word())
        while scanner.take(_BLANKS) and scanner.skip("|"):
            subjects.append(self._next_word().as_one_word())
        if not scanner.skip(")"):
            raise Unreadable(_INVALID)
        # The space tells it from the end of a subshell, which may take redirections.
        self._emit(") ")

    def _redirect(self, descriptor: str, operator: str) -> None:
        scanner = self.scanner
        if descriptor.startswith("{"):
            self._reading.distrust("assigns a variable in a redirection")
        redirects = (self._ended_block() or self._current_command()).redirects
        if operator in ("<&", ">&") and scanner.take(_BLANKS) and scanner.skip("-"):
            redirects.append(Redirect(operator, Word("-")))
            return
        draft = self._next_word()
        if not operator.startswith("<<"):
            redirects += [Redirect(operator, word) for word in draft.as_words(self._reading)]
            return
        redirects.append(Redirect(operator, draft.as_one_word()))
        if operator != "<<<":
            if re.search(r"[$`~(]", draft.source):
                raise Unreadable("has a heredoc that cannot be read")
            self._heredocs.append((redirects[-1], any(quote in draft.source for quote in "'\"\\")))

    def _read_heredocs(self) -> None:
        heredocs, self._heredocs = self._heredocs, []
        for redirect, is_literal in heredocs:
            body = self._heredoc_text(redirect.target.text, is_literal, redirect.operator == "<<-")
            if is_literal:
                redirect.target = Word(body)
            else:
                self._reading.spend_characters(len(body))
                redirect.target = Scanner(body, 0, self._reading, _read_script).heredoc_body()

    def _heredoc_text(self, delimiter: str, is_literal: bool, strips_tabs: bool) -> str:
        lines = []
        while (match := self.scanner.take(_LINE if is_literal else _CONTINUED_LINE)) and match[0]:
            line = match[0].removesuffix("\n").replace("\\\n", "")
            if line == delimiter:
                break
            line = line.lstrip("\t") if strips_tabs else line
            if line == delimiter:
                break
            if self._parenthesised and line.startswith(delimiter) and ")" in line:
                # Versions of bash disagree about whether this ends the heredoc.
                raise Unreadable("has a heredoc that cannot be read")
            lines.append(line + "\n")
        else:
            self._reading.distrust("has a heredoc that is never closed")
        return "".join(lines)

"""Whether a `Bash(...)` pattern matches one command."""

import posixpath
from collections.abc import Iterator, Sequence

from .commands import Command
from .hazards import hazardous_words
from .lexer import tokenize
from .limits import Reading
from .programs import git_subcommand_index, has_option, program_name, split_options, trusted_name
from .tokens import UNKNOWN, Simple
from .wildcards import Match, pieces_match

# Words are matched as one string, each between marks that no input can contain.
_START, _END = "\ud802", "\ud803"
_MAX_SPELLINGS = 16
_LONGEST_CLUSTER = len("-xdf")
# The letters and the long form of options that mean the same.
_SYNONYMS = {"rm": (("rR", "--recursive"), ("f", "--force")), "git push": (("f", "--force"),)}


def _join(words: Sequence[str]) -> str:
    return _START + (_END + _START).join(words) + _END


class CommandPattern:
    """A rule's command. A `broad` one, for deny and ask, also matches other spellings of it."""

    def __init__(self, text: str, *, broad: bool) -> None:
        words = _pattern_words(text)
        program = words[0]
        if not broad:
            program = trusted_name(program)
        elif "=" not in program:
            program = posixpath.normpath(program).lower() if "*" in program else program_name(program)
        self._program = program
        self._words = frozenset([*words, program])
        # A lone star also stands for no words at all.
        pattern = "".join("*" if word == "*" else _join([word]) for word in (program, *words[1:]))
        self._pieces = pattern.split("*")
        self.is_exact = len(self._pieces) == 1
        is_prefix = self._pieces[1:] == [""]
        self._options, self._operands = split_options(words[1:-1]) if is_prefix else ([], [])

    def spells_out(self, word: str) -> bool:
        """Whether the rule's author wrote this word, rather than a wildcard that happens to cover it."""
        return (
            self.is_exact
            or word in self._words
            or any(
                len(pieces := own.split("*")) > 1 and "=" in pieces[0] and pieces_match(pieces, word)
                for own in self._words
            )
        )

    def covers(self, command: Command) -> bool:
        """For allow: the command is what the rule says, and nothing more."""
        program, *arguments = command.texts
        spellings = [arguments]
        if command.name == "git" and arguments[:1] in (["--no-pager"], ["-P"]):
            spellings.append(arguments[1:])
        if ".." in program.split("/") and not self.spells_out(program):
            return False
        return any(
            pieces_match(self._pieces, _join([trusted_name(program), *spelling])) for spelling in spellings
        ) and all(map(self.spells_out, hazardous_words(command)))

    def catches(self, command: Command) -> Match:
        """For deny and ask: the command is, or may be, what the rule says."""
        programs = [command.name or command.texts[0]]
        if "*" in self._program:
            programs.append(posixpath.normpath(command.texts[0]).lower())
        elif programs[0] != self._program:
            return Match.NO
        match = Match.NO
        for count, arguments in enumerate(_without_leading_options(command)):
            if count == _MAX_SPELLINGS:
                return Match.MAYBE
            for program in programs:
                text = _join([program, *arguments])
                if pieces_match(self._pieces, text):
                    return Match.YES
                known, unknown, _ = text.partition(UNKNOWN)
                if unknown and self._pieces[0].startswith(known):
                    match = Match.MAYBE
            if self._options and self._has_same_options(arguments):
                return Match.YES
        return match

    def _has_same_options(self, arguments: Sequence[str]) -> bool:
        """`rm -rf:*` also means `rm -f -r x`, and `git push --force:*` means `git push origin --force`."""
        options, operands = split_options(arguments)
        given = {*options, *(option.partition("=")[0] for option in options)}
        letters = {letter for option in options if option[1:].isalpha() for letter in option[1:]}
        name = " ".join(["git", *operands[:1]]) if self._program == "git" else self._program
        for short, long in _SYNONYMS.get(name, ()):
            if has_option(options, short, long):
                letters.update(short)
                given.add(long)
        return operands[: len(self._operands)] == self._operands and all(
            option in given or (len(option) <= _LONGEST_CLUSTER and letters.issuperset(option[1:]))
            for option in self._options
        )


def _pattern_words(text: str) -> list[str]:
    is_prefix = text.endswith(":*")
    reading = Reading()
    tokens = tokenize(text.removesuffix(":*"), reading)
    if reading.doubt:
        raise ValueError(f"its command {reading.doubt}")
    if not tokens:
        raise ValueError("it names no command")
    simple = tokens[0]
    if len(tokens) > 1 or not isinstance(simple, Simple):
        raise ValueError("rules match one simple command at a time, so write a rule for each")
    if simple.redirects:
        raise ValueError("redirections are not part of a command; use Read(...) or Edit(...) for the file")
    words = [word.text for word in (*simple.assignments, *simple.words)]
    if not words or not words[0]:
        raise ValueError("it names no command")
    if any(UNKNOWN in word for word in words):
        raise ValueError("variables and substitutions have no value when a rule is checked; use `*`")
    if ":*" in words[0]:
        raise ValueError("`:*` must come last; use ` * ` for a wildcard in the middle")
    return [*words, "*"] if is_prefix else words


def _without_leading_options(command: Command) -> Iterator[Sequence[str]]:
    """The arguments as given, then from each word that may be the subcommand."""
    texts = command.texts
    yield texts[1:]
    if command.name == "git":
        if (index := git_subcommand_index(texts)) > 1:
            yield texts[index:]
        return
    # For other programs there is no telling which options take a value.
    for index in range(2, len(texts)):
        is_option, follows_option = texts[index].startswith("-"), texts[index - 1].startswith(("-", "+"))
        if not follows_option and (
            index == 2 or not texts[index - 2].startswith("-") or "=" in texts[index - 2]
        ):
            return
        if not is_option:
            yield texts[index:]

"""Bounds on the work that one command may cause, and the record of what could not be read."""

MAX_LENGTH = 100_000
MAX_NESTING = 32
MAX_WORDS = 10_000
# tree-sitter needs quadratic time for long pipelines and to recover from errors.
MAX_TOKENS = 2_000
# Brace expansion and nested shells go over the same text again.
MAX_CHARACTERS_READ = 4 * MAX_LENGTH
MAX_PATH_LENGTH = 4_096


class Unreadable(Exception):
    """Shell text that cannot be read with confidence. The message completes "The command ..."."""


class Reading:
    """One attempt to read a command: what it may still spend, and its first doubt."""

    __slots__ = ("_characters", "_depth", "_tokens", "_words", "doubt")

    def __init__(self) -> None:
        self.doubt: str | None = None
        self._characters = self._depth = self._tokens = self._words = 0

    def distrust(self, cause: object) -> None:
        self.doubt = self.doubt or str(cause)

    def spend_characters(self, count: int) -> None:
        self._characters += count
        if self._characters > MAX_CHARACTERS_READ:
            raise Unreadable(f"expands to more than {MAX_CHARACTERS_READ:,} characters")

    def spend_word(self) -> None:
        self._words += 1
        if self._words > MAX_WORDS:
            raise Unreadable(f"has more than {MAX_WORDS:,} words")

    def spend_token(self) -> None:
        self._tokens += 1
        if self._tokens > MAX_TOKENS:
            raise Unreadable(f"has more than {MAX_TOKENS:,} commands and operators")

    def __enter__(self) -> None:
        """Go one level deeper. Every recursion in the library passes through here."""
        if self._depth >= MAX_NESTING:
            raise Unreadable(f"is nested more than {MAX_NESTING} levels deep")
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

"""Programs' names and the common conventions of their arguments."""

from collections.abc import Sequence

SHELLS = frozenset({"sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh"})

_SYSTEM_FOLDERS = frozenset({"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"})
_GIT_OPTIONS_WITH_VALUE = frozenset(
    {"-C", "-c", "--attr-source", "--config-env", "--git-dir", "--namespace", "--super-prefix", "--work-tree"}
)


def program_name(path: str) -> str:
    """What the program might be: its file name, in lower case because macOS ignores case."""
    return path.rpartition("/")[2].lower()


def trusted_name(path: str) -> str:
    """What the program surely is: `/usr/bin/git` is `git`, but `./evil/git` is only itself."""
    folder, _, name = path.rpartition("/")
    return name if folder in _SYSTEM_FOLDERS else path


def git_subcommand_index(words: Sequence[str]) -> int:
    """Where the subcommand is in `git -C dir push`; at or past the end if there is none."""
    index = 1
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in _GIT_OPTIONS_WITH_VALUE else 1
    return index


def split_options(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options and the operands, which may be mixed until `--`."""
    options: list[str] = []
    operands: list[str] = []
    for index, text in enumerate(arguments):
        if text == "--":
            return options, [*operands, *arguments[index + 1 :]]
        (options if text.startswith("-") and text != "-" else operands).append(text)
    return options, operands


def has_option(options: Sequence[str], letters: str, long: str) -> bool:
    """Whether one of the letters is given, alone or in a cluster, or the long form, even abbreviated."""
    return any(
        long.startswith(option.partition("=")[0])
        if option.startswith("--")
        else any(letter in option for letter in letters)
        for option in options
    )

"""Programs that run other programs, and what each of them would run."""

import getopt
import re
import shlex
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from .limits import Reading, Unreadable
from .programs import SHELLS, git_subcommand_index, program_name
from .tokens import UNKNOWN, Word, display

FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_MAX_OPTIONS = 64
_ANY_WORDS = Word(UNKNOWN, splits=True)
_STANDARD_INPUT = re.compile(r"-|/dev/stdin|/(?:dev|proc/self)/fd/\d+")
_INTERPRETER = re.compile(r"python[\d.]*|perl|ruby|node|php")
_BASH_ONLY = re.compile(r"\$'|\[\[|\(\(|&>")
# The option whose value git hands to a shell, in a cluster or abbreviated; then any attached value.
_GIT_CODE_OPTIONS = {
    "rebase": re.compile(r"(?:-[a-z]*?x|--ex(?:ec?)?(?:=|\Z))(.*)", re.DOTALL),
    "difftool": re.compile(r"(?:-[a-z]*?x|--ext(?:c|cm|cmd)?(?:=|\Z))(.*)", re.DOTALL),
}


class Launch(NamedTuple):
    """What a command hands on."""

    commands: Sequence[Sequence[Word]] = ()
    script: Sequence[Word] = ()  # shell code, once the words are joined
    script_file: Word | None = None
    runs_input: bool = False
    is_shell_code: bool = True
    folder: str | None = None
    harmless: bool = False  # it adds nothing to what it runs, so it needs no allow rule of its own


class _Wrapper(NamedTuple):
    short: str  # in getopt's notation, as is `long`
    long: str = ""
    operands: int = 0  # before the command
    harmless: bool = False


_SWITCH_USER = _Wrapper(
    "c:fg:G:lmpPs:u:w:", "command= fast group= login preserve-environment pty session-command= shell= user="
)
_WRAPPERS = {
    "builtin": _Wrapper("", harmless=True),
    "busybox": _Wrapper("", "list", harmless=True),
    "caffeinate": _Wrapper("dimsut:w:", harmless=True),
    "chronic": _Wrapper("ev", harmless=True),
    "chroot": _Wrapper("", "groups= skip-chdir userspec=", 1),
    "chrt": _Wrapper("abdfiorRv", "batch fifo idle other rr", 1),
    "command": _Wrapper("pvV", harmless=True),
    "coproc": _Wrapper(""),
    "doas": _Wrapper("a:C:Lnsu:"),
    "env": _Wrapper("0iC:S:u:v", "chdir= debug ignore-environment null split-string= unset=", harmless=True),
    "exec": _Wrapper("a:cl", harmless=True),
    "flock": _Wrapper("E:eFnosuw:x", "close exclusive no-fork nonblock shared timeout= unlock wait=", 1),
    "ionice": _Wrapper("c:n:p:t", "class= classdata= ignore pid=", harmless=True),
    "nice": _Wrapper("0123456789n:", "adjustment=", harmless=True),
    "nohup": _Wrapper("", harmless=True),
    "parallel": _Wrapper("0a:I:j:kmn:N:P:quvX", "bar eta halt= jobs= keep-order null tag will-cite"),
    "pkexec": _Wrapper("", "disable-internal-agent keep-cwd user="),
    "runuser": _SWITCH_USER,
    "script": _Wrapper("aB:c:eE:fFI:km:o:O:qT:", "append command= flush force log-out= quiet return"),
    "setsid": _Wrapper("cfw", "ctty fork wait", harmless=True),
    "stdbuf": _Wrapper("e:i:o:", "error= input= output=", harmless=True),
    "strace": _Wrapper("cCe:E:fo:p:P:qrs:tTu:vxy"),
    "su": _SWITCH_USER,
    "sudo": _Wrapper(
        "AbBC:D:Eg:Hh:ikKlnNPp:r:R:sSt:T:u:U:v",
        "askpass background chdir= group= list login non-interactive preserve-env prompt= set-home shell "
        "stdin user= validate",
    ),
    "taskset": _Wrapper("ac", "all-tasks cpu-list", 1, harmless=True),
    "time": _Wrapper("af:lo:pqv", "append format= output= portability quiet verbose", harmless=True),
    "timeout": _Wrapper("fk:ps:v", "foreground kill-after= preserve-status signal= verbose", 1, True),
    "toybox": _Wrapper("", harmless=True),
    "unbuffer": _Wrapper("p", harmless=True),
    "unshare": _Wrapper("cCfimnprTuU", "fork ipc map-root-user mount mount-proc net pid user uts"),
    "watch": _Wrapper("bcdegn:ptwx", "beep color differences errexit exec interval= no-title precise"),
    "xargs": _Wrapper(
        "0a:d:E:I:J:L:n:oP:prs:tx",
        "arg-file= delimiter= exit max-args= max-chars= max-lines max-procs= no-run-if-empty null "
        "replace= verbose",
        harmless=True,
    ),
}
_WRAPPERS["gtimeout"] = _WRAPPERS["timeout"]
_NOT_HARMLESS_WITH = {"time": {"-o", "--output"}, "exec": {"-a"}, "env": {"-C", "--chdir"}}


def launch_of(words: Sequence[Word], reading: Reading) -> Launch | None:
    """What the command runs in turn, if anything. Raises Unreadable when there is not even a guess."""
    name, arguments = program_name(words[0].text), words[1:]
    if name in _WRAPPERS:
        return _wrapper(name, arguments, reading)
    if name in SHELLS:
        return _shell(name, arguments, reading)
    if name == "find":
        return _find(arguments)
    if name == "git":
        return _git(words[git_subcommand_index([word.text for word in words]) :])
    if arguments and arguments[0].text == "--":
        arguments = arguments[1:]
    if name == "eval":
        return Launch(script=arguments, harmless=True)
    if name == "trap" and len(arguments) > 1 and not arguments[0].text.startswith("-"):
        return Launch(script=arguments[:1])
    if name in ("source", ".") and arguments:
        return Launch(script_file=arguments[0], runs_input=bool(_STANDARD_INPUT.fullmatch(arguments[0].text)))
    if _INTERPRETER.fullmatch(name):
        return _interpreter(arguments)
    return None


def _split_options(
    name: str, arguments: Sequence[Word], reading: Reading
) -> tuple[dict[str, Word], Sequence[Word]]:
    """A wrapper's leading options, and the words after them."""
    wrapper = _WRAPPERS[name]
    texts = [word.text for word in arguments[:_MAX_OPTIONS]]
    if name == "xargs":
        # getopt has no notation for a value that may be left out.
        texts = ["-I{}" if text in ("-i", "--replace") else text for text in texts]
    try:
        options, rest = getopt.getopt(texts, wrapper.short, [*wrapper.long.split(), "help", "version"])
    except getopt.GetoptError as error:
        reading.distrust(f"gives {name} the option `{display(error.opt)}`, whose effect is unknown")
        # Guess that no option takes a value, so that a deny rule still has something to see.
        options, rest = [], list(dropwhile(lambda text: text.startswith("-"), texts))
    used = len(texts) - len(rest)
    if used == _MAX_OPTIONS:
        raise Unreadable(f"gives {name} too many options")
    _require_fixed_count(name, arguments[: used + wrapper.operands], reading)
    substitutions = tuple(script for word in arguments[:used] for script in word.substitutions)
    return {option: Word(value, substitutions=substitutions) for option, value in options}, arguments[used:]


def _require_fixed_count(name: str, words: Sequence[Word], reading: Reading) -> None:
    if any(word.splits for word in words):
        reading.distrust(f"gives {name} an unquoted expansion, which could name another program")


def _wrapper(name: str, arguments: Sequence[Word], reading: Reading) -> Launch | None:
    wrapper = _WRAPPERS[name]
    options, rest = _split_options(name, arguments, reading)
    if wrapper is _SWITCH_USER and not _value(options, "-u", "--user"):
        return _switch_user(name, options, rest, reading)
    if name == "script":
        return _script(options, rest, reading)
    if name == "parallel":
        # How it splices arguments into the code depends on its options, quoting and profile files.
        reading.distrust("has parallel build commands that are not known until it runs")
        return Launch(script=list(takewhile(lambda word: not word.text.startswith(":::"), rest)))
    rest = rest[wrapper.operands :]
    if name == "command" and _value(options, "-v", "-V"):
        return None
    if name in ("env", "sudo"):
        if split := _value(options, "-S", "--split-string") if name == "env" else None:
            return _env_split_string(split, rest)
        start = next(
            (i for i, word in enumerate(rest) if "=" not in word.text and word.text != "-"), len(rest)
        )
        _require_fixed_count(name, rest[:start], reading)
        rest = rest[start:]
    if not rest:
        opens_shell = name in ("chroot", "unshare", "pkexec") or (
            name in ("sudo", "doas") and _value(options, "-s", "-i", "--shell", "--login")
        )
        return Launch(runs_input=True) if opens_shell else None
    if name == "watch" and not _value(options, "-x", "--exec"):
        return Launch(script=rest)
    if name == "flock" and rest[0].text in ("-c", "--command"):
        return Launch(script=rest[1:2])
    if name == "xargs":
        placeholder = _value(options, "-I", "-J", "--replace")
        rest = _fill(rest, placeholder.text) if placeholder else [*rest, _ANY_WORDS]
    folder = _value(options, "-C" if name == "env" else "-D", "--chdir")
    harmless = wrapper.harmless and not options.keys() & _NOT_HARMLESS_WITH.get(name, ())
    return Launch([rest], folder=folder.text if folder else None, harmless=harmless)


def _value(options: dict[str, Word], *spellings: str) -> Word | None:
    return next((options[spelling] for spelling in spellings if spelling in options), None)


def _env_split_string(split: Word, rest: Sequence[Word]) -> Launch:
    if re.search(r"""[\\'"$#]""", split.text):
        raise Unreadable("gives env -S text that cannot be read")
    words = [Word(text, splits=UNKNOWN in text) for text in split.text.split()]
    return Launch([[Word("env"), *words, *rest]], harmless=True)


def _switch_user(name: str, options: dict[str, Word], rest: Sequence[Word], reading: Reading) -> Launch:
    # su takes options after `-` and after the user's name too.
    for _ in range(2):
        later, rest = _split_options(name, rest[1:], reading)
        options |= later
    script = _value(options, "-c", "--command", "--session-command")
    return Launch(script=[script]) if script else Launch(runs_input=True)


def _script(options: dict[str, Word], rest: Sequence[Word], reading: Reading) -> Launch:
    # After the log file, Linux takes more options and BSD takes a command.
    later, rest = _split_options("script", rest[1:], reading)
    commands = [_in_shell(code) for key, code in (options | later).items() if key in ("-c", "--command")]
    return Launch(commands or [rest]) if commands or rest else Launch(runs_input=True)


def _git(words: Sequence[Word]) -> Launch | None:
    """What git runs, given its words from the subcommand on."""
    if words and (option := _GIT_CODE_OPTIONS.get(words[0].text)):
        commands = [
            _in_shell(word._replace(text=match[1]) if match[1] else following)
            for word, following in zip(words, [*words[1:], Word("")], strict=True)
            if (match := option.fullmatch(word.text))
        ]
        return Launch(commands) if commands else None
    operands = _without_options(words[1:])
    subcommand, rest = [word.text for word in (*words[:1], *operands[:1])], _without_options(operands[1:])
    if rest and subcommand == ["bisect", "run"]:
        return Launch([rest])
    if not rest or subcommand != ["submodule", "foreach"]:
        return None
    if shlex.quote(rest[0].text) == rest[0].text:
        return Launch([rest], folder=UNKNOWN)
    # Only the first word is shell code; the others are its arguments.
    arguments = [word._replace(text=shlex.quote(word.text)) for word in rest[1:]]
    return Launch(script=[rest[0], *arguments], folder=UNKNOWN)


def _without_options(words: Sequence[Word]) -> list[Word]:
    return list(dropwhile(lambda word: word.text.startswith("-"), words))


def _in_shell(code: Word) -> list[Word]:
    return [Word("sh"), Word("-c"), code]


def _fill(words: Sequence[Word], placeholder: str) -> list[Word]:
    if UNKNOWN in placeholder or not placeholder:
        raise Unreadable("gives xargs a placeholder that cannot be known")
    return [
        word._replace(text=word.text.replace(placeholder, UNKNOWN)) if placeholder in word.text else word
        for word in words
    ]


def _shell(name: str, arguments: Sequence[Word], reading: Reading) -> Launch:
    letters, index = "", 0
    harmless = name in ("bash", "sh", "dash", "ash", "zsh", "ksh")
    while index < len(arguments) and (text := arguments[index].text).startswith(("-", "+")):
        index += 1
        if text in ("-", "--"):
            break
        if UNKNOWN in text:
            raise Unreadable(f"gives {name} an option that cannot be known")
        if text.startswith("--"):
            harmless &= text in ("--login", "--noprofile", "--norc")
            letters += "c" * (text == "--command")
            index += text in ("--rcfile", "--init-file")
        else:
            letters += text[1:]
            values = arguments[index : index + text.lower().count("o")]
            harmless &= all(value.text in ("pipefail", "errexit", "nounset") for value in values)
            index += len(values)
    _require_fixed_count(name, arguments[:index], reading)
    harmless &= set(letters) <= set("celosuvx")
    operand = arguments[index] if index < len(arguments) else None
    if operand and "c" in letters:
        # Another shell may find commands in what bash reads as one word.
        return Launch(
            script=[operand], harmless=harmless and (name == "bash" or not _BASH_ONLY.search(operand.text))
        )
    if operand is None or "s" in letters or _STANDARD_INPUT.fullmatch(operand.text):
        return Launch(runs_input=True, harmless=harmless)
    return Launch(script_file=operand)


def _interpreter(arguments: Sequence[Word]) -> Launch | None:
    for index, word in enumerate(arguments):
        if _STANDARD_INPUT.fullmatch(word.text):
            break
        if word.text in ("-c", "-e"):
            return Launch(script=arguments[index + 1 : index + 2], is_shell_code=False)
        if not word.text.startswith("-"):
            return Launch(script_file=word, is_shell_code=False)
        if word.text not in ("-u", "-B", "-I", "-w", "--"):
            return None
    return Launch(runs_input=True, is_shell_code=False)


def _find(arguments: Sequence[Word]) -> Launch | None:
    commands: list[list[Word]] = []
    current: list[Word] | None = None
    for word in arguments:
        if current is None:
            if word.text in FIND_ACTIONS:
                current = []
                commands.append(current)
        elif word.text == ";" or (word.text == "+" and current and current[-1].text == "{}"):
            current = None
        else:
            current.append(word)
    return Launch([_fill(command, "{}") for command in commands if command]) if commands else None

"""Words that turn an allowed command into a way to run something else.

A wildcard in an allow rule never covers one of these; the rule has to spell it out.
"""

import re

from .commands import Command
from .programs import git_subcommand_index
from .tokens import UNKNOWN

_STEERING_VARIABLE = re.compile(
    r"(?:LD|DYLD|GIT|BASH|XDG|SSH|SUDO|NPM_CONFIG|YARN|PIP|UV|CARGO|RUSTC|RUSTUP|BUNDLE|GEM|DOCKER|PYTEST)_.*"
    r"|.*(?:PATH|HOME|PAGER|EDITOR|BROWSER|SHELL|ASKPASS|PROXY|OPTS?|OPTIONS|FLAGS|CMD|COMMAND|PROGRAM)"
    r"|.*(?:_RC|_LIB|_BIN|_EXE|_WRAPPER|PRELOAD|PLUGINS?|STARTUP|CONFIG|CONFIG_FILE|CONFIG_DIR|_MODULE)"
    r"|(?:PERL|RUBY|LESS|LUA_|PHP_|MAKE|NODE_REPL).*|PYTHON(?:USERBASE|WARNINGS|BREAKPOINT|INSPECT)"
    r"|ENV|IFS|PS[0-4]|VISUAL|ZDOTDIR|(?:OLD)?PWD|GLOBIGNORE|EXECIGNORE|POSIXLY_CORRECT|WGETRC|VIMINIT"
    r"|CC|CXX|CPP|LD|AR|AS|RUSTC|GOROOT|GOENV|GOTOOLCHAIN|OPENSSL_CONF|RSYNC_RSH|RANDOM|OPTIND|HISTCMD"
)
_KNOWN_HARMLESS = re.compile(
    r"\w*PAGER=(?:cat)?|\w*EDITOR=(?:true|:)|GIT_(?:AUTHOR|COMMITTER)_\w+=.*|GIT_TERMINAL_PROMPT=.*"
    r"|CARGO_TERM_COLOR=.*|DOCKER_BUILDKIT=.*|ENV=[a-z]+"
)
# Lower-case names are the script's own, except to these readers.
_LOWER_CASE_STEERING = re.compile(r"npm_config_.*|yarn_.*|.*_proxy|(?:cd)?path", re.IGNORECASE)
_SETS_VARIABLES = frozenset({"export", "declare", "typeset", "local", "readonly", "read", "unset"})
_STEERING_OPTIONS = {
    "find": r"-delete|-fls|-fprint.*|\ud800.*",
    "git": r"--(?:upl|rece|exe|output\b(?!-)|ext-|extc|op(?:e|\Z)|templ|config\b).*|ext::.*",
    "git bisect": r"run",
    "git clone": r"-[a-z]*[uc].*",
    "git config": r"(?i:(?:alias|core|filter|diff|credential|include\w*|pager|gpg|sequence)\..*)",
    "git difftool": r"-[a-z]*x.*",
    "git grep": r"-[a-zA-Z]*O.*",
    "git rebase": r"-[a-z]*x.*",
    "git submodule": r"foreach",
    "go": r"--?(?:exec|toolexec|vettool)\b.*",
    "make": r"--eval.*|-E.*|\.?SHELL\w*=.*",
    "npm": r"--(?:script-shell|node-options)\b.*",
    "rg": r"--(?:pre|hostname-bin)(?:=.*)?",
    "sort": r"--co.*",
    "tar": r"--(?:to-c|checkpoint-a|use-c|rsh-c|info-s|new-v).*|-[a-zA-Z]*[IF].*",
    # These treat a variable's name or value as arithmetic, whose subscripts can run commands.
    "[": r"-v",
    "[[": r"-(?:v|eq|ne|lt|le|gt|ge)",
    "printf": r"-v.*",
    **dict.fromkeys(("declare", "local", "typeset"), r"-\w*[in]\w*"),
    "test": r"-v",
}


def hazardous_words(command: Command) -> list[str]:
    name, arguments = command.name, command.texts[1:]
    if name in ("", "env", "sudo"):
        own = (word.text for word in command.own_words())
        return [text for text in own if "=" in text and not text.startswith("-") and _steers(text)]
    hazards, programs = [], [name]
    if name in _SETS_VARIABLES:
        hazards = [text for text in arguments if not text.startswith("-") and _steers(text)]
    if name == "git":
        index = git_subcommand_index(command.texts)
        hazards = [
            text
            for text in command.texts[1 : index + 1]
            if text.startswith((UNKNOWN, "-c", "--config-env", "--git-dir"))
        ]
        programs += [f"git {subcommand}" for subcommand in command.texts[index : index + 1]]
    for program in programs:
        if pattern := _STEERING_OPTIONS.get(program):
            hazards += [text for text in arguments if re.fullmatch(pattern, text, re.DOTALL)]
    return hazards


def _steers(assignment: str) -> bool:
    """Whether setting this variable can change which code a program loads or runs."""
    name = assignment.partition("=")[0].removesuffix("+")
    if not name.isidentifier():
        return True
    if _KNOWN_HARMLESS.fullmatch(assignment):
        return False
    return bool(_STEERING_VARIABLE.fullmatch(name) or _LOWER_CASE_STEERING.fullmatch(name))

"""Lists everything that a shell command would run, however deeply it is wrapped."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from .commands import Command, Script, Setting
from .folders import Folders, destination, enter, merge
from .launchers import Launch, launch_of
from .lexer import tokenize
from .limits import MAX_LENGTH, Reading, Unreadable
from .programs import SHELLS, git_subcommand_index, program_name, trusted_name
from .syntax import Block, Chain, Node, Pipeline, parse
from .tokens import UNKNOWN, Redirect, Simple, Word, clean, display

_RUNS_IN_THIS_SHELL = frozenset({"builtin", "command", "eval", "time", "trap", "source", "."})


class _Outcome(NamedTuple):
    on_success: Folders
    regardless: Folders


def read_script(text: str, folder: str = ".") -> Script:
    reading = Reading()
    if len(text) > MAX_LENGTH:
        reading.distrust(f"is longer than {MAX_LENGTH:,} characters")
    cleaned = clean(text[:MAX_LENGTH]) + UNKNOWN * (len(text) > MAX_LENGTH)
    if cleaned != text or "\r" in text:
        # Whatever carries the command to the shell may drop or translate these.
        reading.distrust("contains a NUL, a carriage return or broken Unicode")
    walker = _Walker(reading)
    walker.walk_text(cleaned.replace("\r\n", "\n"), Setting((folder,)))
    return Script(walker.commands, walker.redirects, walker.evaluates, reading.doubt)


def _printed_text(command: Command) -> str | None:
    """Roughly what the command writes, where that is in plain sight."""
    if command.name == "cat":
        return command.setting.input_text
    if command.name not in ("echo", "printf"):
        return None
    texts = [text for text in command.texts[1:] if not re.fullmatch(r"-[neE]+|--|%s(\\n)?", text)]
    return " ".join(texts).replace("\\n", "\n")


class _Walker:
    def __init__(self, reading: Reading) -> None:
        self.commands: list[Command] = []
        self.redirects: list[tuple[Redirect, Folders]] = []
        self.evaluates = False
        self._reading = reading
        self._output_of: dict[int, list[Command]] = {}  # by the id of a substitution's tokens
        self._moves_later = False

    def walk_text(self, text: str, setting: Setting) -> _Outcome:
        return self._walk(parse(tokenize(text, self._reading), self._reading), setting)

    def _walk(self, node: Node, setting: Setting) -> _Outcome:
        try:
            with self._reading:
                if isinstance(node, Simple):
                    return self._simple(node, setting)
                if isinstance(node, Pipeline):
                    return self._pipeline(node, setting)
                if isinstance(node, Chain):
                    return self._chain(node, setting)
                return self._block(node, setting)
        except Unreadable as error:
            # The commands around this one can still be denied.
            self._reading.distrust(error)
            return _Outcome(setting.folders, setting.folders)

    def _chain(self, chain: Chain, setting: Setting) -> _Outcome:
        outcome = self._walk(chain.first, setting)
        for operator, node in chain.links:
            if operator == "&&":
                last = self._walk(node, setting._replace(folders=outcome.on_success))
                outcome = _Outcome(last.on_success, merge(last.regardless, outcome.regardless))
            else:
                last = self._walk(node, setting._replace(folders=outcome.regardless))
                outcome = _Outcome(
                    merge(outcome.on_success, last.on_success), merge(outcome.regardless, last.regardless)
                )
        return outcome

    def _pipeline(self, pipeline: Pipeline, setting: Setting) -> _Outcome:
        start, folders = len(self.commands), setting.folders
        stage_setting = setting._replace(is_concurrent=True)
        for stage in pipeline.stages:
            is_captured = setting.is_captured or stage is not pipeline.stages[-1]
            # zsh runs the last stage in the current shell, so a `cd` there may last.
            folders = self._walk(stage, stage_setting._replace(is_captured=is_captured)).regardless
            upstream = [*setting.input_from, *self.commands[start:]]
            stage_setting = stage_setting._replace(input_text=None, input_from=upstream)
        folders = merge(setting.folders, folders)
        return _Outcome(folders, folders)

    def _block(self, block: Block, outer: Setting) -> _Outcome:
        setting = self._redirect(block.redirects, outer, ())
        if block.kind == "function":
            setting = setting._replace(function_name=block.function_name, is_concurrent=False)
        elif block.kind == "background":
            setting = setting._replace(is_concurrent=True)
        first_redirect = len(self.redirects)
        for node in block.body:
            setting = setting._replace(folders=self._walk(node, setting).regardless)
        if block.kind in ("subshell", "background"):
            return _Outcome(outer.folders, outer.folders)
        folders = setting.folders
        if block.kind == "function" or (block.kind == "loop" and folders != outer.folders):
            # The body runs again, or later, from wherever the shell has got to by then.
            self.redirects[first_redirect:] = [
                (redirect, (*places, UNKNOWN)) for redirect, places in self.redirects[first_redirect:]
            ]
            self._moves_later |= block.kind == "function" and folders != outer.folders
            folders = folders if folders == outer.folders else merge(folders, (UNKNOWN,))
        return _Outcome(folders, folders)

    def _simple(self, simple: Simple, outer: Setting) -> _Outcome:
        setting = self._redirect(simple.redirects, outer, simple.words)
        words = [*simple.assignments, *simple.words]
        self._expand([*words, *simple.subjects], outer, simple.words)
        if simple.assignments:
            assignments = Command("", words, setting)
            assignments.harmless, assignments.wrapped = True, simple.words
            self.commands.append(assignments)
            setting = setting._replace(launcher=assignments)
        return self._run(simple.words, setting) if simple.words else _Outcome(outer.folders, outer.folders)

    def _expand(self, words: Sequence[Word], outer: Setting, owner: Sequence[Word]) -> None:
        for word in words:
            self.evaluates |= word.evaluates
            setting = outer
            if word.is_process:
                # `>(sh)` reads what its owner writes.
                writer = Command(program_name(owner[0].text) if owner else "", owner[:8], outer)
                setting = outer._replace(input_from=[*outer.input_from, writer])
            for tokens in word.substitutions:
                start = len(self.commands)
                self._walk(parse(tokens, self._reading), setting._replace(is_captured=True))
                self._output_of[id(tokens)] = self.commands[start:]

    def _producers(self, words: Sequence[Word]) -> list[Command]:
        """The commands whose output becomes part of the words."""
        scripts = (tokens for word in words for tokens in word.substitutions)
        return [command for tokens in scripts for command in self._output_of[id(tokens)]]

    def _redirect(self, redirects: Sequence[Redirect], setting: Setting, owner: Sequence[Word]) -> Setting:
        for redirect in redirects:
            self._expand([redirect.target], setting, owner)
            if redirect.is_file:
                folders = (*setting.folders, UNKNOWN) if self._moves_later else setting.folders
                self.redirects.append((redirect, folders))
            # Any descriptor counts, since a later redirection can make it the standard input.
            if redirect.is_inline_text:
                text = (setting.input_text or "") + redirect.target.text + "\n"
                self._reading.spend_characters(len(setting.input_text or ""))
                setting = setting._replace(input_text=text)
            elif redirect.operator.startswith("<"):
                setting = setting._replace(has_input_file=True)
            if redirect.operator.startswith("<") and redirect.target.substitutions:
                setting = setting._replace(
                    input_from=[*setting.input_from, *self._producers([redirect.target])]
                )
        return setting

    def _run(self, words: Sequence[Word], setting: Setting) -> _Outcome:
        program = words[0]
        command = Command(program_name(program.text) or "/", words, setting)
        self.commands.append(command)
        if UNKNOWN in program.text or program.is_glob:
            command.code_from = self._producers([program])
            if program.is_shell:
                self._run([Word("sh"), *words[1:]], setting)
            raise Unreadable("runs a program whose name is not known until it runs")
        if command.name in ("cd", "pushd", "popd"):
            moved = enter(setting.folders, destination(command.name, words[1:]))
            # `./cd` and `CD` are programs, which cannot move the shell.
            surely = moved if program.text == command.name else merge(moved, setting.folders)
            return _Outcome(surely, merge(moved, setting.folders))
        if command.name.startswith("git-"):
            # `git-push` is listed again as `git push`, for deny rules: that needs no allow rule of its own.
            index = len(self.commands)
            spaced = [Word("git"), Word(command.name.removeprefix("git-")), *words[1:]]
            self._run(spaced, setting._replace(launcher=command))
            self.commands[index].harmless = True
        if command.name == "git":
            options = command.texts[: git_subcommand_index(command.texts)]
            if any(text.lower().startswith(("alias.", "--config-env=alias.")) for text in options):
                raise Unreadable("defines a git alias, which could stand for any command")
        if launch := launch_of(words, self._reading):
            with self._reading:
                outcome = self._launch(command, launch)
            if command.name in _RUNS_IN_THIS_SHELL:
                return _Outcome(outcome.regardless, outcome.regardless)
        return _Outcome(setting.folders, setting.folders)

    def _launch(self, command: Command, launch: Launch) -> _Outcome:
        setting = command.setting._replace(launcher=command)
        if launch.folder is not None:
            setting = setting._replace(folders=enter(setting.folders, launch.folder))
        outcome = _Outcome(setting.folders, setting.folders)
        for words in launch.commands:
            outcome = self._run(words, setting)
        code = self._code(command, launch)
        if code is not None:
            if UNKNOWN in code:
                self._reading.distrust(f"gives {display(command.name)} code that is not known until it runs")
            if launch.runs_input:
                # This code is no part of the launcher's words, so a rule for those says nothing of it.
                setting = setting._replace(launcher=None, input_text=None)
            outcome = self.walk_text(code, setting)
        command.wrapped = [word for words in launch.commands for word in words]
        command.wrapped += launch.script if launch.is_shell_code else ()
        wraps = bool(launch.commands) or (
            code is not None and not (launch.runs_input and setting.has_input_file)
        )
        command.harmless = launch.harmless and wraps and trusted_name(command.texts[0]) == command.name
        return outcome

    def _code(self, command: Command, launch: Launch) -> str | None:
        """Notes where the command gets code from, and returns whatever shell code is in sight."""
        setting, code = command.setting, None
        if launch.script:
            command.code_from = self._producers(launch.script)
            code = " ".join(word.text for word in launch.script)
        elif launch.runs_input:
            command.code_from, code = setting.input_from, setting.input_text
        elif launch.script_file and launch.script_file.text == UNKNOWN:
            command.code_from = self._producers([launch.script_file])
            if command.name in SHELLS and (launch.script_file.splits or len(command.words) > 2):
                self._reading.distrust(f"gives {display(command.name)} an option that cannot be known")
        if not launch.is_shell_code:
            if code is not None and code.strip() != UNKNOWN:
                command.code_from = ()  # it has a program of its own, so the rest is data
            return None
        if command.code_from:
            self._reading.distrust(f"feeds {display(command.name)} the output of another command")
            printed = _printed_text(command.code_from[-1])
            if printed is not None:
                return printed if code is None else code.replace(UNKNOWN, printed, 1)
        return code

"""The `guardrails` target: evalkit's own library, with the rules and mode that the target and case give."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from pydantic import Field, field_validator

from evalkit import Context, Fixture, Invalid, Observation, Question, Target
from evalkit.guardrails import Policy, Rule, RuleError, catastrophe
from evalkit_drivers.policy import CatastrophicFixture, DecisionFixture, Mode, PermissionRule

_parse_rule = lru_cache(maxsize=4096)(Rule)


def _parsed(rules: Sequence[PermissionRule] | None, *path: str) -> list[Rule]:
    parsed = []
    for index, rule in enumerate(rules or ()):
        try:
            parsed.append(_parse_rule(rule.behavior, rule.raw))
        except RuleError as error:
            raise Invalid(f"cannot use this rule: {error}", *path, index, "raw") from None
    return parsed


class GuardrailsTarget(Target):
    answers: ClassVar[Sequence[type[Fixture]]] = (DecisionFixture, CatastrophicFixture)

    rules: list[PermissionRule] = Field(default=[], description="A case's own rules are added to these.")
    mode: Mode = "default"
    root: str = Field(default=".", description="The agent's workspace, which path rules start from.")

    @field_validator("rules")
    @classmethod
    def _usable(cls, rules: list[PermissionRule]) -> list[PermissionRule]:
        _parsed(rules)
        return rules

    def check(self, fixture: Fixture) -> None:
        if isinstance(fixture, DecisionFixture):
            fixture.refuse_files()
            _parsed(fixture.rules, "rules")

    def observe(self, questions: Iterator[Question], context: Context) -> Iterator[Observation]:
        own_rules, root = _parsed(self.rules), context.root / Path(self.root).expanduser()
        for _, fixture, _ in questions:
            if isinstance(fixture, CatastrophicFixture):
                reason = catastrophe(fixture.command)
                yield Observation({"catastrophic": reason is not None, "reason": reason or ""})
            elif isinstance(fixture, DecisionFixture):
                policy = Policy([*own_rules, *_parsed(fixture.rules)], fixture.mode or self.mode, root)
                decided = policy.decide(fixture.tool_name, fixture.input)
                yield Observation(
                    {field: getattr(decided, field) for field in ("decision", "by", "rule", "reason")}
                )

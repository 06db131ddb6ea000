"""Permission rules, modes and a catastrophic-command classifier for an agent's tool calls."""

from .classifier import catastrophe
from .policy import MODES, Decision, Policy
from .rules import Rule, RuleError

__all__ = ["MODES", "Decision", "Policy", "Rule", "RuleError", "catastrophe"]

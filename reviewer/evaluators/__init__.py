"""The evaluators, and the ways to find one."""

from reviewer.evaluators.base import TIME_LIMIT, Evaluator, Field
from reviewer.evaluators.registry import BUILT_IN, find, installed, rebuild

__all__ = ["BUILT_IN", "TIME_LIMIT", "Evaluator", "Field", "find", "installed", "rebuild"]

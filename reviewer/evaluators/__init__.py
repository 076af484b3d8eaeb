"""The evaluators, and the ways to find one."""

from reviewer.evaluators.base import Evaluator, Field
from reviewer.evaluators.builtin import BUILT_IN
from reviewer.evaluators.registry import find, installed, rebuild

__all__ = ["BUILT_IN", "Evaluator", "Field", "find", "installed", "rebuild"]

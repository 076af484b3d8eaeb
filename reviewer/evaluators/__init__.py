"""The evaluators, and the ways to find one."""

from reviewer.evaluators.base import Evaluator, Field
from reviewer.evaluators.registry import BUILT_IN, find, installed, rebuild

__all__ = ["BUILT_IN", "Evaluator", "Field", "find", "installed", "rebuild"]

"""Repairs: edits to a held input, which count only once its evaluator finds it clear."""

from reviewer.evaluators.repairs.repairer import NO_SUGGESTION, TOO_SLOW, Repairer, describe

__all__ = ["NO_SUGGESTION", "TOO_SLOW", "Repairer", "describe"]

"""The dialog in which a rule is written, tried and saved."""

from reviewer.gui.rules.editor import RuleEditor

__all__ = ["RuleEditor"]

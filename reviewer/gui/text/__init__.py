"""Widgets that show, copy and edit text without altering a character of it."""

from reviewer.gui.text.clipboard import copy_text, pasted_text
from reviewer.gui.text.editor import ExactEditor
from reviewer.gui.text.pane import TextPane

__all__ = ["ExactEditor", "TextPane", "copy_text", "pasted_text"]

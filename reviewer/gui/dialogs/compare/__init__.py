"""Then and now: two files, or two values of a field."""

from reviewer.gui.dialogs.compare.dialog import CompareDialog

__all__ = ["CompareDialog"]

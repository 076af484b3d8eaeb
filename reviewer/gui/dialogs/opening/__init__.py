"""The dialog that asks how a file is read."""

from reviewer.gui.dialogs.opening.dialog import OpeningDialog

__all__ = ["OpeningDialog"]

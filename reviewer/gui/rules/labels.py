"""Labels that never take users' text for HTML."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget


def plain_label(parent: QWidget, text: str = "", role: str = "") -> QLabel:
    label = QLabel(text, parent, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setProperty("role", role)
    # A long word must not widen the dialog.
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    label.setSizePolicy(policy)
    return label


def label_for(buddy: QWidget, text: str, role: str = "") -> QLabel:
    """The label's mnemonic leads to the widget, and its words are the widget's accessible name."""
    label = QLabel(text, buddy.parentWidget())
    label.setProperty("role", role)
    label.setBuddy(buddy)
    buddy.setAccessibleName(text.replace("&", ""))
    return label

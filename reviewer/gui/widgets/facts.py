"""Named paragraphs, for the dialogs that only tell."""

from collections.abc import Mapping
from html import escape

from PySide6.QtWidgets import QTextEdit, QWidget

from reviewer.gui.widgets.labels import readable


class Facts(QTextEdit):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(14)

    def tell(self, facts: Mapping[str, str | None]) -> None:
        """Those with nothing to say are left out."""
        self.setHtml(
            "".join(
                f"<p style='white-space: pre-wrap'><span style='font-weight: 600'>{escape(name)}"
                f"</span><br>{escape(readable(text, 4000))}</p>"
                for name, text in facts.items()
                if text
            )
        )

"""The dialogs that only inform: About, an evaluator's rule, and a file's import report."""

import sys
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QTextEdit, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.widgets.controls import ComboBox, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label, readable
from reviewer.model.display import one_line
from reviewer.model.resources import resource
from reviewer.model.run import Run
from reviewer.model.version import __version__
from reviewer.model.words import count, listed
from reviewer.readers import FORMATS
from reviewer.services.imports import FileDetails
from reviewer.services.user_data import folders


class FactsView(QTextEdit):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(14)

    def set_facts(self, facts: Mapping[str, str | None]) -> None:
        """A paragraph under each name. Empty ones are left out."""
        self.setHtml(
            "".join(
                f"<p style='white-space: pre-wrap'><span style='font-weight: 600'>{escape(name)}"
                f"</span><br>{escape(readable(text, 4000))}</p>"
                for name, text in facts.items()
                if text
            )
        )


_NO_PLUG_INS = "They do not load in this packaged app. Install Reviewer with pip to use them."
_PLUG_INS = "They load from the Python environment that Reviewer is installed in."


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Path | None) -> None:
        super().__init__(parent, "About Reviewer")
        is_packaged = getattr(sys, "frozen", False)
        notices = f" The notices are in {resource('licences')}" if is_packaged else ""
        facts = FactsView(self, "About Reviewer")
        facts.set_facts(
            {
                "This workspace": str(workspace or ""),
                "Default workspaces and backups": str(folders.data_folder()),
                "Settings": str(folders.settings_folder()),
                "Log": str(folders.log_file()),
                "Plug-ins": _NO_PLUG_INS if is_packaged else _PLUG_INS,
                "Licences": f"Reviewer uses Qt {qVersion()} and PySide6 under the LGPL 3.{notices}",
            }
        )
        self.arrange(
            plain_label(self, f"Reviewer {__version__}", "title"),
            plain_label(self, "Checks text against exact rules. It opens no network connection."),
            (facts, 1),
            buttons=[self.main_button("Close")],
            size=(76, 32),
        )


class ExplanationDialog(Dialog):
    def __init__(self, parent: QWidget, evaluators: Sequence[Evaluator], first: Evaluator) -> None:
        super().__init__(parent, "Rule and limits")
        by_name = {each.name: each for each in (*evaluators, first)}
        self._evaluator = ComboBox(self, [(each.title, each) for each in by_name.values()])
        self._evaluator.choose(first)
        self._evaluator.activated.connect(self._show)
        self._facts = FactsView(self, "Rule and limits")
        head = row(label_for(self._evaluator, "&About"), (self._evaluator, 1))
        self.arrange(head, (self._facts, 1), buttons=[self.main_button("Close")], size=(76, 28))
        self._show()

    def _show(self) -> None:
        evaluator = self._evaluator.value
        self._facts.set_facts(
            {
                "The rule": evaluator.rule,
                "Fields": "\n".join(f"{field.name}: {field.meaning}" for field in evaluator.fields),
                "When a case is held": evaluator.when_held,
                "What a result does not mean": evaluator.caveat,
            }
        )


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget, run: Run, details: FileDetails) -> None:
        super().__init__(parent, f"How {one_line(run.name, 60)} was read")
        plan, report, evaluators = details
        sections = {"File": str(run.path or run.name), "Evaluated by": listed(evaluators)}
        if report and plan:
            how = (
                FORMATS.get(report.format),
                report.encoding,
                report.sheet and f"sheet {report.sheet}",
            )
            paths = [f"{name} is read from {path}" for name, path in plan.reading.paths.items()]
            texts = [f"{name} is always “{text}”" for name, text in plan.reading.constants.items()]
            sections |= {
                "Read as": ", ".join(filter(None, how)),
                "Records": f"{report.records:,} read, {report.invalid:,} invalid, "
                f"{report.blank:,} skipped as blank",
                "Fields": "\n".join(paths + texts),
                "Against what was there before": str(report.reload or ""),
                "Standing decisions": "\n".join(report.standing.lines if report.standing else ()),
                "Warnings": "\n".join(report.warnings) or "None",
            }
        else:
            source = "came from exports or a backup" if run.merged else "so far"
            sections["Records"] = f"{count(run.total, 'case')} {source}"
        facts = FactsView(self, "How the file was read")
        facts.set_facts(sections)
        self.arrange((facts, 1), buttons=[self.main_button("Close")], size=(76, 28))

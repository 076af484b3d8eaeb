"""What reading a file found."""

from reviewer.gui.session import Session
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.facts import Facts
from reviewer.model.display import one_line
from reviewer.model.run import Run
from reviewer.model.words import count, listed
from reviewer.readers import FORMATS
from reviewer.services import imports


class ReportDialog(Dialog):
    def __init__(self, session: Session, run: Run) -> None:
        super().__init__(session.window, f"Import report of {one_line(run.name, 60)}")
        plan, report, evaluators = imports.file_details(session.ws, run)
        told = {
            "File": str(run.path or run.name),
            "Evaluated by": listed(evaluators),
        }
        if report and plan:
            how = (
                FORMATS.get(report.format),
                report.encoding,
                report.sheet and f"sheet {report.sheet}",
            )
            paths = [f"{name} is read from {path}" for name, path in plan.reading.paths.items()]
            texts = [f"{name} is always “{text}”" for name, text in plan.reading.constants.items()]
            told |= {
                "Read as": ", ".join(filter(None, how)),
                "Records": f"{report.records:,} read, {report.invalid:,} invalid, "
                f"{report.blank:,} skipped as blank",
                "Fields": "\n".join(paths + texts),
                "Against what was there before": str(report.reload or ""),
                "Warnings": "\n".join(report.warnings) or "None",
            }
        else:
            source = "came from exports or a backup" if run.merged else "so far"
            told["Records"] = f"{count(run.total, 'case')} {source}"
        facts = Facts(self, "Import report")
        facts.tell(told)
        self.arrange((facts, 1), buttons=[self.main_button("Close")], size=(76, 28))

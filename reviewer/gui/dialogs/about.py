"""The version, and where things are kept."""

import sys

from PySide6.QtCore import qVersion

from reviewer.gui.session import Session
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.facts import Facts
from reviewer.gui.widgets.labels import plain_label
from reviewer.model.version import __version__
from reviewer.services.user_data import folders

_NO_PLUG_INS = "They do not load in this packaged app. Install Reviewer with pip to use them."
_PLUG_INS = "They load from the Python environment that Reviewer is installed in."


class AboutDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.window, "About Reviewer")
        is_packaged = getattr(sys, "frozen", False)
        notices = f" The notices are in {folders.resource('licences')}" if is_packaged else ""
        facts = Facts(self, "About Reviewer")
        facts.tell(
            {
                "This workspace": str(session.ws.path) if session.is_open else None,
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

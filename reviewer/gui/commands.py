"""Every command of the window, declared once. Menus, keys, buttons and help come from here."""

from enum import Enum
from typing import NamedTuple


class Command(NamedTuple):
    title: str
    key: str = ""
    repeats: bool = False  # while its key is held


class Do(Command, Enum):
    """Settings store changed keys under these names."""

    OPEN = "&Open…", "Ctrl+O"
    OPEN_FOLDER = "Open a &folder…", ""
    OPEN_APART = "Open in a workspace of its o&wn…", "Ctrl+Shift+O"
    PASTE = "&Paste cases from the clipboard", "Ctrl+Shift+V"
    NEW_WORKSPACE = "&New workspace…", "Ctrl+N"
    CLOSE = "&Close workspace", "Ctrl+W"
    REPORT = "&Import report…", "Ctrl+I"
    MAP = "Choose fiel&ds and format…", "Ctrl+K"
    RELOAD = "Re&load file", "Ctrl+Shift+R"
    REMOVE = "Remo&ve file from workspace…", ""
    EXPORT = "&Export…", "Ctrl+E"
    MERGE = "&Merge colleagues' exports…", ""
    COMPARE = "Compare &two files…", "Ctrl+D"
    RESTORE = "Restore from a &backup…", ""
    QUIT = "&Quit", "Ctrl+Q"

    UNDO = "&Undo", "Ctrl+Z"
    REDO = "&Redo", "Ctrl+Shift+Z"
    COPY = "&Copy input", "Ctrl+C"
    COPY_JSON = "Copy input as &JSON", "Ctrl+Shift+C"
    SELECT_ALL = "Select &all", "Ctrl+A"
    NAME = "Your &name…", ""

    ACCEPT = "&Accept", "A"
    REJECT = "&Reject", "R"
    FIX = "&Fix…", "F"
    ESCALATE = "&Escalate", "E"
    NOTE = "&Note", "N"
    BULK = "&Decide all with this cause…", "B"
    ACCEPT_ALL = "Accept all with this cause…", "Shift+A"
    REJECT_ALL = "Reject all with this cause…", "Shift+R"
    ESCALATE_ALL = "Escalate all with this cause…", "Shift+E"
    PRECEDENT = "Apply the &precedent", "P"
    REOPEN = "Re&open", "O"
    FLAG = "Fla&g or unflag", "G"

    NEXT = "&Next case", "J", True
    PREVIOUS = "&Previous case", "K", True
    NEXT_OPEN = "Next &open case", "Shift+J"
    NEXT_CAUSE = "Next &cause", "]"
    PREVIOUS_CAUSE = "Previous ca&use", "["
    QUEUE = "Review &queue", "1"
    STILL_OPEN = "&Still open", "2"
    DECIDED = "&Decided", "3"
    DIFFERS = "Differs from &expected", "4"
    ALL = "&All cases", "5"
    TABLE = "Back to the &table", "Esc"

    SEARCH = "&Search", "/"
    FILTER = "&Filter…", "Ctrl+L"
    CLEAR_FILTER = "C&lear search and filters", "Ctrl+Shift+L"
    REFRESH = "Refresh the l&ist", "F5"
    RECORD = "Show the raw &record", "W"
    CONTEXT = "Show the &prompt", "X"
    HISTORY = "Show the &history", "H"
    LARGER = "Lar&ger text", "Ctrl++"
    SMALLER = "S&maller text", "Ctrl+-"
    USUAL_SIZE = "&Usual text size", "Ctrl+0"

    PICK = "&Choose evaluator", "V"
    RUN = "&Run again", "Ctrl+R"
    EXPLAIN = "Rule and &limits", "I"
    SCRATCH = "&Try on typed text…", "Ctrl+T"
    EDIT_RULE = "&Edit or write a rule…", "Ctrl+U"
    OPEN_RULE = "Use a rule &file…", ""

    KEYS = "&Keys", "?"
    ABOUT = "&About Reviewer", ""

    @property
    def words(self) -> str:
        return str(self.title).replace("&", "").removesuffix("…")


ALSO = {Do.KEYS: "F1", Do.SEARCH: "Ctrl+F", Do.REDO: "Ctrl+Y", Do.LARGER: "Ctrl+="}
"""Second keys that people try out of habit. They yield to any command that is given them."""

# Each menu as groups with a line between them. A text is the title of a menu that others fill.
MENUS: dict[str, list[list[Do | str]]] = {
    "&File": [
        [Do.OPEN, Do.OPEN_FOLDER, Do.PASTE, "E&xamples"],
        [Do.OPEN_APART, Do.NEW_WORKSPACE, "&Recent workspaces", Do.CLOSE],
        [Do.REPORT, Do.MAP, Do.RELOAD, Do.REMOVE],
        [Do.EXPORT, Do.MERGE, Do.COMPARE, Do.RESTORE],
        [Do.QUIT],
    ],
    "&Edit": [[Do.UNDO, Do.REDO], [Do.COPY, Do.COPY_JSON, Do.SELECT_ALL], [Do.NAME]],
    "&Review": [
        [Do.ACCEPT, Do.REJECT, Do.FIX, Do.ESCALATE, Do.NOTE],
        [Do.BULK, Do.ACCEPT_ALL, Do.REJECT_ALL, Do.ESCALATE_ALL],
        [Do.PRECEDENT, Do.REOPEN, Do.FLAG],
    ],
    "&Go": [
        [Do.NEXT, Do.PREVIOUS, Do.NEXT_OPEN, Do.NEXT_CAUSE, Do.PREVIOUS_CAUSE],
        [Do.QUEUE, Do.STILL_OPEN, Do.DECIDED, Do.DIFFERS, Do.ALL],
        [Do.TABLE],
    ],
    "&View": [
        [Do.SEARCH, Do.FILTER, Do.CLEAR_FILTER, Do.REFRESH, "S&ort by", "&Columns"],
        [Do.RECORD, Do.CONTEXT, Do.HISTORY],
        ["&Theme", Do.LARGER, Do.SMALLER, Do.USUAL_SIZE],
    ],
    "Ev&aluator": [[Do.PICK, Do.RUN, Do.EXPLAIN, Do.SCRATCH], [Do.EDIT_RULE, Do.OPEN_RULE]],
    "&Help": [[Do.KEYS, Do.ABOUT]],
}

"""Every command of the window, declared once. Menus, keys, buttons and help come from here."""

from enum import Enum
from typing import NamedTuple

FILE, EDIT, REVIEW, GO, VIEW = "&File", "&Edit", "&Review", "&Go", "&View"
EVALUATOR, HELP = "Ev&aluator", "&Help"


class _CommandSpec(NamedTuple):
    menu: str
    group: int  # a menu has a separator between groups
    title: str
    key: str = ""
    repeats: bool = False  # while its key is held


class Command(_CommandSpec, Enum):
    """In menu order. Settings store changed keys under these names, so never rename one.

    A command that a controller fills instead of binding it is a submenu.
    """

    OPEN = FILE, 1, "&Open…", "Ctrl+O"
    OPEN_FOLDER = FILE, 1, "Open a &folder…"
    PASTE = FILE, 1, "&Paste cases from the clipboard", "Ctrl+Shift+V"
    EXAMPLES = FILE, 1, "E&xamples"
    OPEN_APART = FILE, 2, "Open in a workspace of its o&wn…", "Ctrl+Shift+O"
    NEW_WORKSPACE = FILE, 2, "&New workspace…", "Ctrl+N"
    RECENT = FILE, 2, "&Recent workspaces"
    CLOSE = FILE, 2, "&Close workspace", "Ctrl+W"
    REPORT = FILE, 3, "&Import report…", "Ctrl+I"
    MAP = FILE, 3, "Choose fiel&ds and format…", "Ctrl+K"
    RELOAD = FILE, 3, "Re&load file", "Ctrl+Shift+R"
    REMOVE = FILE, 3, "Remo&ve file from workspace…"
    EXPORT = FILE, 4, "&Export…", "Ctrl+E"
    SAVE_REPORT = FILE, 4, "Save &as a report…", "Ctrl+Shift+E"
    SHARE = FILE, 4, "&Share out…"
    SHARES = FILE, 4, "S&hares and their progress…"
    MERGE = FILE, 4, "&Merge colleagues' exports…"
    COMPARE = FILE, 4, "Compare &two files or values…", "Ctrl+D"
    RESTORE = FILE, 4, "Restore from a &backup…"
    QUIT = FILE, 5, "&Quit", "Ctrl+Q"

    UNDO = EDIT, 1, "&Undo", "Ctrl+Z"
    REDO = EDIT, 1, "&Redo", "Ctrl+Shift+Z"
    COPY = EDIT, 2, "&Copy input", "Ctrl+C"
    COPY_JSON = EDIT, 2, "Copy input as &JSON", "Ctrl+Shift+C"
    SELECT_ALL = EDIT, 2, "Select &all", "Ctrl+A"
    NAME = EDIT, 3, "Your &name…"

    ACCEPT = REVIEW, 1, "&Accept", "A"
    REJECT = REVIEW, 1, "&Reject", "R"
    FIX = REVIEW, 1, "&Fix…", "F"
    ESCALATE = REVIEW, 1, "&Escalate", "E"
    NOTE = REVIEW, 1, "&Note", "N"
    BULK = REVIEW, 2, "&Decide all with this cause…", "B"
    ACCEPT_ALL = REVIEW, 2, "Accept all with this cause…", "Shift+A"
    REJECT_ALL = REVIEW, 2, "Reject all with this cause…", "Shift+R"
    ESCALATE_ALL = REVIEW, 2, "Escalate all with this cause…", "Shift+E"
    REPAIR = REVIEW, 2, "Repa&ir all with this cause…", "Shift+F"
    PRECEDENT = REVIEW, 3, "Apply the &precedent", "P"
    REOPEN = REVIEW, 3, "Re&open", "O"
    FLAG = REVIEW, 3, "Fla&g or unflag", "G"
    STANDING = REVIEW, 4, "&Standing decisions…"
    AUDIT = REVIEW, 4, "Dra&w an audit…"
    AUDITS = REVIEW, 4, "A&udits…"

    NEXT = GO, 1, "&Next case", "J", True
    PREVIOUS = GO, 1, "&Previous case", "K", True
    NEXT_OPEN = GO, 1, "Next &open case", "Shift+J"
    NEXT_CAUSE = GO, 1, "Next &cause", "]"
    PREVIOUS_CAUSE = GO, 1, "Previous ca&use", "["
    PAGE_DOWN = GO, 4, "Page do&wn in the case", "Space", True
    PAGE_UP = GO, 4, "Page up &in the case", "Shift+Space", True
    NEXT_FINDING = GO, 4, "Next &finding or search hit", "M"
    PREVIOUS_FINDING = GO, 4, "P&revious finding or search hit", "Shift+M"
    QUEUE = GO, 2, "Review &queue", "1"
    STILL_OPEN = GO, 2, "&Still open", "2"
    DECIDED = GO, 2, "&Decided", "3"
    DIFFERS = GO, 2, "Differs from &expected", "4"
    ALL = GO, 2, "&All cases", "5"
    SUMMARY = GO, 3, "Su&mmary or cases", "S"
    TABLE = GO, 3, "Back to the &table", "Esc"

    SEARCH = VIEW, 1, "&Search", "/"
    FIND = VIEW, 1, "Fi&nd in this case", "T"
    FILTER = VIEW, 1, "&Filter…", "Ctrl+L"
    CLEAR_FILTER = VIEW, 1, "C&lear search and filters", "Ctrl+Shift+L"
    REFRESH = VIEW, 1, "Refresh the l&ist", "F5"
    SORT = VIEW, 1, "S&ort by"
    COLUMNS = VIEW, 1, "&Columns"
    FIELDS = VIEW, 1, "Fiel&ds…", "Ctrl+Shift+F"
    RECORD = VIEW, 2, "Show the raw &record", "W"
    CONTEXT = VIEW, 2, "Show or hide the &prompt", "X"
    HISTORY = VIEW, 2, "Show the &history", "H"
    LAYOUT = VIEW, 3, "L&ayout"
    THEME = VIEW, 3, "&Theme"
    LARGER = VIEW, 3, "Lar&ger text", "Ctrl++"
    SMALLER = VIEW, 3, "S&maller text", "Ctrl+-"
    USUAL_SIZE = VIEW, 3, "&Usual text size", "Ctrl+0"

    PICK = EVALUATOR, 1, "&Choose evaluator", "V"
    RUN = EVALUATOR, 1, "&Run again", "Ctrl+R"
    EXPLAIN = EVALUATOR, 1, "Rule and &limits", "I"
    SCRATCH = EVALUATOR, 1, "&Try on typed text…", "Ctrl+T"
    EDIT_RULE = EVALUATOR, 2, "&Edit or write a rule…", "Ctrl+U"
    OPEN_RULE = EVALUATOR, 2, "Use a rule &file…"
    EARLIER_RULE = EVALUATOR, 2, "&Bring back an earlier rule…"

    MANUAL = HELP, 1, "&Manual", "F1"
    KEYS = HELP, 1, "&Keys", "?"
    ABOUT = HELP, 2, "&About Reviewer"

    @property
    def words(self) -> str:
        return str(self.title).replace("&", "").removesuffix("…")


# Second keys that people try out of habit. They yield to any command that is given them.
ALTERNATE_KEYS = {
    Command.KEYS: "Ctrl+/",
    Command.SEARCH: "Ctrl+F",
    Command.REDO: "Ctrl+Y",
    Command.LARGER: "Ctrl+=",
}

MENUS = {first.menu: [c for c in Command if c.menu == first.menu] for first in Command}
FILE_MENU = [Command.REPORT, Command.MAP, Command.RELOAD, Command.REMOVE]
CASE_MENU = [
    *(c for c in MENUS[REVIEW] if c.group != Command.STANDING.group),
    Command.COPY,
    Command.COPY_JSON,
]

# These act on cases, so they must not fire in a text box whatever key they are given.
CASE_COMMANDS = {*CASE_MENU, Command.UNDO, Command.REDO, Command.SELECT_ALL}
# Space presses a button, and chooses an entry of the sidebar, so these are not given to those.
PAGING_COMMANDS = Command.PAGE_DOWN, Command.PAGE_UP

"""Every command of the window, declared once. Menus, keys, buttons and help come from here."""

from enum import Enum
from typing import NamedTuple

FILE, EDIT, REVIEW, GO, VIEW = "&File", "&Edit", "&Review", "&Go", "&View"
EVALUATOR, TEAM, HELP = "Ev&aluator", "&Team", "&Help"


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
    MAP = FILE, 2, "Choose fiel&ds and format…", "Ctrl+K"
    REPORT = FILE, 2, "How the f&ile was read…", "Ctrl+I"
    RELOAD = FILE, 2, "Re&load file", "Ctrl+Shift+R"
    REMOVE = FILE, 2, "Remo&ve file from workspace…"
    EXPORT = FILE, 3, "&Export…", "Ctrl+E"
    SAVE_REPORT = FILE, 3, "&Save as a report…", "Ctrl+Shift+E"
    NEW_WORKSPACE = FILE, 4, "&New workspace…", "Ctrl+N"
    OPEN_APART = FILE, 4, "Open in a workspace of its o&wn…", "Ctrl+Shift+O"
    RECENT = FILE, 4, "&Recent workspaces"
    RESTORE = FILE, 4, "Restore from a &backup…"
    CLOSE = FILE, 4, "&Close workspace", "Ctrl+W"
    QUIT = FILE, 5, "&Quit", "Ctrl+Q"

    UNDO = EDIT, 1, "&Undo", "Ctrl+Z"
    REDO = EDIT, 1, "&Redo", "Ctrl+Shift+Z"
    COPY = EDIT, 2, "&Copy input", "Ctrl+C"
    COPY_JSON = EDIT, 2, "Copy input as &JSON", "Ctrl+Shift+C"
    SELECT_ALL = EDIT, 2, "Select &all", "Ctrl+A"
    SEARCH = EDIT, 3, "&Search cases", "/"
    FIND = EDIT, 3, "&Find in this case", "T"
    NAME = EDIT, 4, "Your &name…"

    ACCEPT = REVIEW, 1, "&Accept", "A"
    REJECT = REVIEW, 1, "&Reject", "R"
    FIX = REVIEW, 1, "&Fix…", "F"
    ESCALATE = REVIEW, 1, "&Escalate", "E"
    PRECEDENT = REVIEW, 1, "Apply the &precedent", "P"
    NOTE = REVIEW, 2, "&Note", "N"
    FLAG = REVIEW, 2, "Fla&g or unflag", "G"
    REOPEN = REVIEW, 2, "Re&open", "O"
    BULK = REVIEW, 3, "&Decide all with this cause…", "B"
    ACCEPT_ALL = REVIEW, 3, "A&ccept all with this cause…", "Shift+A"
    REJECT_ALL = REVIEW, 3, "Re&ject all with this cause…", "Shift+R"
    REPAIR = REVIEW, 3, "Repa&ir all with this cause…", "Shift+F"
    ESCALATE_ALL = REVIEW, 3, "Esca&late all with this cause…", "Shift+E"
    STANDING = REVIEW, 4, "&Standing decisions…"
    AUDIT = REVIEW, 4, "Dra&w an audit…"
    AUDITS = REVIEW, 4, "A&udits…"

    NEXT = GO, 1, "&Next case", "J", True
    PREVIOUS = GO, 1, "&Previous case", "K", True
    NEXT_OPEN = GO, 1, "Next &open case", "Shift+J"
    NEXT_CAUSE = GO, 1, "Next &cause", "]"
    PREVIOUS_CAUSE = GO, 1, "Previous ca&use", "["
    PAGE_DOWN = GO, 2, "Page do&wn in the case", "Space", True
    PAGE_UP = GO, 2, "Page up &in the case", "Shift+Space", True
    NEXT_FINDING = GO, 2, "Next &finding or search hit", "M"
    PREVIOUS_FINDING = GO, 2, "P&revious finding or search hit", "Shift+M"
    QUEUE = GO, 3, "Review &queue", "1"
    STILL_OPEN = GO, 3, "&Still open", "2"
    DECIDED = GO, 3, "&Decided", "3"
    DIFFERS = GO, 3, "Differs from &expected", "4"
    ALL = GO, 3, "&All cases", "5"
    TABLE = GO, 4, "Back to the &table", "Esc"

    SUMMARY = VIEW, 1, "&Summary or cases", "S"
    COMPARE = VIEW, 1, "Compare t&wo files or values…", "Ctrl+D"
    FILTER = VIEW, 2, "&Filter…", "Ctrl+L"
    CLEAR_FILTER = VIEW, 2, "C&lear search and filters", "Ctrl+Shift+L"
    SORT = VIEW, 2, "S&ort by"
    COLUMNS = VIEW, 2, "&Columns"
    FIELDS = VIEW, 2, "Fiel&ds…", "Ctrl+Shift+F"
    REFRESH = VIEW, 2, "Refresh the l&ist", "F5"
    RECORD = VIEW, 3, "Show the raw &record", "W"
    CONTEXT = VIEW, 3, "Show or hide the &prompt", "X"
    HISTORY = VIEW, 3, "Show the &history", "H"
    LAYOUT = VIEW, 4, "L&ayout"
    THEME = VIEW, 4, "&Theme"
    LARGER = VIEW, 4, "Lar&ger text", "Ctrl++"
    SMALLER = VIEW, 4, "S&maller text", "Ctrl+-"
    USUAL_SIZE = VIEW, 4, "&Usual text size", "Ctrl+0"

    PICK = EVALUATOR, 1, "&Choose evaluator", "V"
    RUN = EVALUATOR, 1, "&Run again", "Ctrl+R"
    EXPLAIN = EVALUATOR, 1, "Rule and &limits", "I"
    SCRATCH = EVALUATOR, 1, "&Try on typed text…", "Ctrl+T"
    EDIT_RULE = EVALUATOR, 2, "&Edit or write a rule…", "Ctrl+U"
    OPEN_RULE = EVALUATOR, 2, "Use a rule &file…"
    EARLIER_RULE = EVALUATOR, 2, "&Bring back an earlier rule…"

    SHARE = TEAM, 1, "&Share out…"
    MERGE = TEAM, 1, "&Merge colleagues' exports…"
    SHARES = TEAM, 1, "Shares and their &progress…"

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
FILE_MENU = [Command.MAP, Command.REPORT, Command.RELOAD, Command.REMOVE]
CASE_MENU = [
    *(c for c in MENUS[REVIEW] if c.group != Command.STANDING.group),
    Command.COPY,
    Command.COPY_JSON,
]

# These act on cases, so they must not fire in a text box whatever key they are given.
CASE_COMMANDS = {*CASE_MENU, Command.UNDO, Command.REDO, Command.SELECT_ALL}
# Space presses a button, and chooses an entry of the sidebar, so these are not given to those.
PAGING_COMMANDS = Command.PAGE_DOWN, Command.PAGE_UP

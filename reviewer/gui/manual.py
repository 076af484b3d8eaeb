"""The manual in a window of its own, with contents and find."""

import re
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QResizeEvent,
    QShortcut,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QSplitter, QTextBrowser, QTextEdit, QTreeWidgetItem, QWidget

from reviewer.gui.theme import colours, mono_font
from reviewer.gui.widgets.controls import FindBox, button, column, row, short_table
from reviewer.gui.widgets.labels import plain_label
from reviewer.model.words import count
from reviewer.services.manual import Page

_STYLE = """
    a[href] {{ color: {c.accent} }}
    h2, h3 {{ margin-top: 22px }}
    p {{ margin: 10px 0 }}
    li {{ margin-bottom: 4px }}
    code {{ font-family: '{mono}'; background-color: {c.rule} }}
    pre {{ white-space: pre-wrap; background-color: {c.rule} }}
    table {{ border-collapse: collapse; margin: 8px 0 }}
    th, td {{ border: 1px solid {c.border}; padding: 4px 8px }}
    th {{ text-align: left; background-color: {c.rule} }}
"""
_MARGIN = 20
_PLACE = Qt.ItemDataRole.UserRole


class PageView(QTextBrowser):
    """Shows one page, and loads nothing but the pictures in it."""

    def __init__(self, parent: QWidget, page: Page) -> None:
        super().__init__(parent, openLinks=False)
        self.page = page
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(_MARGIN)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        # Qt crashes if the document is replaced while it is being laid out.
        self._redraw_soon = QTimer(self, singleShot=True, interval=50)
        self._redraw_soon.timeout.connect(self._redraw)
        self._sought = ""

    def show_page(self, page: Page) -> None:
        self.page = page
        self.setExtraSelections([])
        self.document().clear()  # or a picture would keep the size that it had
        self.document().setDefaultStyleSheet(_STYLE.format(c=colours(), mono=mono_font().family()))
        self.setHtml(re.sub(r'(<h\d) id="(.*?)">(.*?)</h', r'\1><a name="\2">\3</a></h', page.html))
        self.document().size()  # lays out all of it, so that any place can be scrolled to

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        image = QImage(str(self.page.path.parent / QUrl(name).path()))
        if image.isNull():
            return image
        ratio = self.devicePixelRatio()
        width = min(image.width(), self.width() - 3 * _MARGIN) * ratio
        image = image.scaledToWidth(round(width), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def mark(self, text: str) -> list[QTextCursor]:
        self._sought = text
        hits, style = [], QTextCharFormat()
        style.setBackground(QColor(colours().found_fill))
        hit = self.document().find(text, 0, QTextDocument.FindFlag(0))
        while not hit.isNull():
            hits.append(hit)
            hit = self.document().find(text, hit)
        marks = [QTextEdit.ExtraSelection() for _ in hits]
        for mark, hit in zip(marks, hits, strict=True):
            mark.cursor, mark.format = hit, style
        self.setExtraSelections(marks)
        return hits

    def _redraw(self) -> None:
        position, cursor = self.verticalScrollBar().value(), self.textCursor()
        start, end = cursor.anchor(), cursor.position()
        self.show_page(self.page)
        cursor = self.textCursor()
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)
        self.mark(self._sought)
        self.verticalScrollBar().setValue(position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "<img" in self.page.html and event.size().width() != event.oldSize().width():
            self._redraw_soon.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange:
            self._redraw_soon.start()


class ManualWindow(QWidget):
    """It has no parent, so that it can be read while a dialog is open."""

    def __init__(self, pages: list[Page]) -> None:
        super().__init__()
        self.setWindowTitle("Reviewer manual")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._pages = pages
        self._entries: dict[Path, list[QTreeWidgetItem]] = {}  # one for each section
        self._history: list[tuple[Page, int]] = []  # each with how far it was scrolled
        sides = QSplitter(self, childrenCollapsible=False)
        self.contents = short_table(sides, "Contents", {"Contents": 28})
        self.contents.setHeaderHidden(True)
        self.contents.setRootIsDecorated(True)
        self.view = PageView(sides, pages[0])
        self.find_box = FindBox(self, "Find in the manual", self.contents)
        self.found = plain_label(self, role="dim")
        self._back = button(self, "← Back", self._go_back)
        self._back.setEnabled(False)
        bar = row(self._back, (self.find_box, 3), (self.found, 1))
        self.setLayout(column(bar, (sides, 1), margins=(10, 10, 10, 10)))
        self._fill_contents()
        self._connect()
        room, unit = self.screen().availableGeometry(), self.fontMetrics().horizontalAdvance("0")
        self.resize(min(136 * unit, room.width() - 24), min(860, room.height() - 60))
        sides.setSizes([36 * unit, self.width() - 36 * unit])
        sides.setStretchFactor(1, 1)
        self._show(pages[0])
        self.view.setFocus()

    def _fill_contents(self) -> None:
        for number, page in enumerate(self._pages):
            top = QTreeWidgetItem(self.contents, [page.sections[0].title])
            top.setData(0, _PLACE, (number, ""))
            self._entries[page.path] = [top]
            for section in page.sections[1:]:
                entry = QTreeWidgetItem(top, [section.title])
                entry.setData(0, _PLACE, (number, section.anchor))
                entry.setToolTip(0, section.title)
                self._entries[page.path].append(entry)

    def _connect(self) -> None:
        self.contents.currentItemChanged.connect(self._open_entry)
        self.view.anchorClicked.connect(self._follow)
        self.find_box.textChanged.connect(self._search)
        keys = QKeySequence.StandardKey
        for key, act in (
            (keys.Find, self._begin_search),
            (keys.FindNext, lambda: self._step(1)),
            (keys.FindPrevious, lambda: self._step(-1)),
            (keys.Back, self._go_back),
            (keys.Cancel, lambda: self.find_box.clear() if self.find_box.text() else self.close()),
        ):
            QShortcut(key, self).activated.connect(act)
        self.find_box.returnPressed.connect(lambda: self._step(1))
        in_box = Qt.ShortcutContext.WidgetShortcut
        previous = QShortcut(QKeySequence("Shift+Return"), self.find_box, context=in_box)
        previous.activated.connect(lambda: self._step(-1))

    def _open_entry(self, entry: QTreeWidgetItem | None) -> None:
        if entry:
            number, anchor = entry.data(0, _PLACE)
            self._go_to(self._pages[number], anchor)

    def _follow(self, link: QUrl) -> None:
        here = self.view.page.path
        path = (here.parent / link.path()).resolve() if link.path() else here
        if page := self._page_at(path):
            self._go_to(page, link.fragment())
        else:  # a file or folder that ships with Reviewer
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    def _page_at(self, path: Path) -> Page | None:
        return next((page for page in self._pages if page.path == path), None)

    def _go_to(self, page: Page, anchor: str = "") -> None:
        self._history.append((self.view.page, self.view.verticalScrollBar().value()))
        self._back.setEnabled(True)
        self._show(page, anchor)

    def _go_back(self) -> None:
        if self._history:
            page, position = self._history.pop()
            self._back.setEnabled(bool(self._history))
            self._show(page)
            self.view.verticalScrollBar().setValue(position)

    def _show(self, page: Page, anchor: str = "") -> None:
        self.view.show_page(page)
        self.view.mark(self.find_box.text())
        self.view.scrollToAnchor(anchor)
        entries = self._entries[page.path]
        top = entries[0]
        places = {each.anchor: entry for each, entry in zip(page.sections, entries, strict=True)}
        self.contents.blockSignals(True)
        if not self.find_box.text():
            self.contents.collapseAll()
        top.setExpanded(True)
        self.contents.setCurrentItem(places.get(anchor, top))
        self.contents.blockSignals(False)

    def _begin_search(self) -> None:
        self.find_box.setFocus()
        self.find_box.selectAll()

    def _hits(self, page: Page) -> list[int]:
        """For each section, how often it has the text that is sought."""
        text = self.find_box.text().lower()
        return [section.text.lower().count(text) for section in page.sections]

    def _search(self, text: str) -> None:
        """The contents keep only the sections that have the text."""
        self.contents.blockSignals(True)
        for page in self._pages:
            hits, (top, *entries) = self._hits(page), self._entries[page.path]
            top.setHidden(not any(hits))
            top.setExpanded(bool(text) or page is self.view.page)
            for entry, each in zip(entries, hits[1:], strict=True):
                entry.setHidden(not each)
        self.contents.blockSignals(False)
        cursor = self.view.textCursor()
        cursor.setPosition(cursor.selectionStart())  # so that a longer text is found in its place
        if text:
            self.view.setTextCursor(cursor)
        self._step(1)

    def _step(self, step: int) -> None:
        """Go to the next or the previous hit, which may be on another page."""
        text, view = self.find_box.text(), self.view
        totals = [sum(self._hits(page)) if text else 0 for page in self._pages]
        hits, at = view.mark(text), view.textCursor()
        if not any(totals):
            self.found.setText("Not found" if text else "")
            return
        if step > 0:
            ahead = [hit for hit in hits if hit.selectionStart() >= at.selectionEnd()]
        else:
            ahead = [hit for hit in hits if hit.selectionEnd() <= at.selectionStart()]
        number = self._pages.index(view.page)
        if not ahead:
            others = [(number + step * n) % len(totals) for n in range(1, len(totals) + 1)]
            number = next(each for each in others if totals[each])
            self._go_to(self._pages[number])
            ahead = hits = view.mark(text)
        if ahead:
            view.setTextCursor(hit := ahead[0 if step > 0 else -1])
            place = sum(totals[:number]) + hits.index(hit) + 1
            self.found.setText(f"{place} of {count(sum(totals), 'place')}")

"""The panel's colours and type, and the few ways in which it draws and lays things out."""

import html
from functools import cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QBoxLayout, QFrame, QLabel, QLayout, QWidget

STAGE, CARD, WELL, RAISED = "#0c0e12", "#161920", "#101318", "#252a35"
LINE, DIM, TEXT = "#343b49", "#98a1b2", "#eef0f4"
# One colour for each voice, wherever it appears.
DRUMS, BYTEBEAT, PLAYER, BAND = "#ffb04a", "#b79cff", "#4fe0c8", "#5f9df0"
ALARM, GO, LEARN = "#ff6464", "#6fdc8c", "#ff7ac8"

SMALL, BODY, LARGE, HUGE = 12, 14, 26, 40  # pixels
ROW, GAP = 26, 8
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

_SHEET = f"""
#card {{ background: {CARD}; border-radius: 8px; }}
QToolTip {{ background: {RAISED}; color: {TEXT}; border: 1px solid {LINE}; padding: 6px; }}
QMenu {{ background: {RAISED}; border: 1px solid {LINE}; padding: 4px; menu-scrollable: 1; }}
QMenu::item {{ padding: 4px 20px 4px 8px; }}
QMenu::item:selected {{ background: {LINE}; }}
QMenu::item:disabled {{ color: {DIM}; }}
QPlainTextEdit, QLineEdit {{ background: {WELL}; border: 1px solid {RAISED}; border-radius: 5px; }}
QPlainTextEdit:focus, QLineEdit:focus {{ border-color: {DIM}; }}
QScrollBar:vertical {{ background: transparent; width: 8px; }}
QScrollBar::handle:vertical {{ background: {LINE}; border-radius: 4px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
"""


def dress(app: QApplication) -> None:
    app.setStyle("Fusion")
    palette, role = QPalette(QColor(RAISED), QColor(STAGE)), QPalette.ColorRole
    for each in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(each, QColor(TEXT))
    for each, shade in ((role.Base, WELL), (role.Highlight, LINE), (role.PlaceholderText, DIM)):
        palette.setColor(each, QColor(shade))
    app.setPalette(palette)
    app.setFont(font())
    app.setStyleSheet(_SHEET)
    icon = QPixmap(64, 64)
    icon.fill(QColor(STAGE))
    with QPainter(icon) as painter:
        for place, (shade, high) in enumerate(((DRUMS, 44), (PLAYER, 22), (BYTEBEAT, 34))):
            painter.fillRect(10 + 16 * place, 54 - high, 12, high, QColor(shade))
    app.setWindowIcon(icon)


@cache
def font(pixels: int = BODY, bold: bool = False, mono: bool = False) -> QFont:
    kinds = QFontDatabase.SystemFont
    found = QFontDatabase.systemFont(kinds.FixedFont if mono else kinds.GeneralFont)
    found.setPixelSize(pixels)
    found.setBold(bold)
    return found


@cache
def colour(name: str, strength: float = 1, over: str = CARD) -> QColor:
    """Mixed here and not by transparency, which is slower to paint."""
    top, under = QColor(name), QColor(over)
    parts = ((each.red(), each.green(), each.blue()) for each in (top, under))
    red, green, blue = (round(b + (a - b) * strength) for a, b in zip(*parts, strict=True))
    return QColor(red, green, blue)


def write(
    painter: QPainter,
    box: QRect | QRectF,
    text: str,
    shade: str = TEXT,
    face: QFont | None = None,
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """One line, cut short if it would not fit."""
    painter.setFont(face or font())
    painter.setPen(colour(shade))
    fitting = painter.fontMetrics().elidedText(
        line(text), Qt.TextElideMode.ElideRight, int(box.width())
    )
    painter.drawText(QRectF(box), align, fitting)


def plate(painter: QPainter, box: QRect | QRectF, fill: QColor | None, edge: str = "") -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour(edge) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)


def line(text: str) -> str:
    return " ".join(text[:400].split())


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def tip(*lines: str) -> str:
    """Qt guesses whether a tooltip is markup, so it always gets markup, with the text escaped."""
    return "<qt>" + "<br>".join(html.escape(line(each)) for each in lines if each) + "</qt>"


def label(text: str = "", shade: str = DIM, face: QFont | None = None) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setFont(face or font())
    made.setStyleSheet(f"QLabel {{ color: {shade}; }}")
    return made


def heading(text: str, shade: str = DIM) -> QLabel:
    made = label(text.upper(), shade, font(SMALL, bold=True))
    made.setFixedHeight(20)
    return made


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # with a stretch; None is a gap


def row(*parts: Part, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, gap)


def column(*parts: Part, gap: int = GAP) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, gap)


def card(*parts: Part, gap: int = 4, width: int = 0) -> QFrame:
    made, inside = QFrame(), column(*parts, gap=gap)
    made.setObjectName("card")
    inside.setContentsMargins(10, 8, 10, 10)
    made.setLayout(inside)
    if width:
        made.setFixedWidth(width)
    return made


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], gap: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(gap)
    for part in parts:
        inner, stretch = part if isinstance(part, tuple) else (part, 0)
        if inner is None:
            box.addStretch(1)
        elif isinstance(inner, QLayout):
            box.addLayout(inner, stretch)
        else:
            box.addWidget(inner, stretch)
    return box


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def canvas(widget: QWidget) -> QPixmap:
    """A clear picture of the widget's size, for what is slow to draw and seldom changes."""
    ratio = widget.devicePixelRatioF()
    made = QPixmap(widget.size() * ratio)
    made.setDevicePixelRatio(ratio)
    made.fill(Qt.GlobalColor.transparent)
    return made

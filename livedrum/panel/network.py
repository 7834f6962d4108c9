"""The network of the drummer that is heard, with each node lit by its level on this tick."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPainterPath, QPen, QPixmap

from livedrum.drums.diagram import Spot, network_layout
from livedrum.drums.genome import Drummer
from livedrum.panel import theme
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.patterns import Pages
from livedrum.panel.theme import colour, font, write

WIDEST_NAME, RIGHT, RADIUS = 104, 66, 5
MOST_EDGES = 150  # the strongest; more could be neither read nor drawn in time


class Network(Drawn):
    def __init__(self, desk: Desk, pages: Pages) -> None:
        super().__init__(desk)
        self._pages = pages
        self._drawn: tuple[object, QPixmap, list[Spot]] | None = None
        self._left = WIDEST_NAME
        self.setMinimumHeight(150)
        self.setToolTip(
            theme.tip(
                "Inputs on the left feed the drums on the right, through nodes that are named for",
                "their functions. Blue links add and red ones take away. A node glows with its",
                "level on this tick of the bars that the patterns show.",
            )
        )

    def look(self) -> tuple[object, int]:
        page, beat = self._pages.page, self._pages.playhead()
        if not (page and page.trace and len(page.trace.beats)):
            return page, -1
        return page, int(page.trace.nearest(page.lines[0] if beat is None else beat - 0.1))

    def _at(self, spot: Spot) -> QPointF:
        return QPointF(
            self._left + spot.x * (self.width() - self._left - RIGHT), spot.y * self.height()
        )

    def draw(self, painter: QPainter) -> None:
        page, tick = self._pages.page, self.look()[1]
        if not (page and page.drummer and page.trace):
            write(painter, self.rect(), "No drummer is playing", theme.DIM, None, theme.CENTRE)
            return
        if not self._drawn or self._drawn[0] != (page.drummer, self.size()):
            self._drawn = (page.drummer, self.size()), *self._wiring(page.drummer)
        painter.drawPixmap(0, 0, self._drawn[1])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        values = page.trace.values[tick].tolist() if tick >= 0 else []
        levels = dict(zip(page.drummer.nodes, values, strict=False))
        painter.setPen(colour(theme.DIM))
        for spot in self._drawn[2]:
            level = levels.get(spot.name, 0)
            shade = (
                theme.ALARM if level < 0 else theme.DRUMS if spot.kind == "drum" else theme.PLAYER
            )
            painter.setBrush(colour(shade, round(min(1, abs(level)), 1)))
            radius = RADIUS + 2 * (spot.kind == "drum")
            painter.drawEllipse(self._at(spot), radius, radius)

    def _wiring(self, drummer: Drummer) -> tuple[QPixmap, list[Spot]]:
        spots, edges = network_layout(drummer)
        names = (_name(spot) for spot in spots if spot.kind == "input")
        widest = max(map(QFontMetrics(font(11)).horizontalAdvance, names), default=0)
        self._left = min(widest + 12, WIDEST_NAME)
        picture = theme.canvas(self)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for source, target, weight, recurrent in sorted(edges, key=lambda e: abs(e.weight))[
                -MOST_EDGES:
            ]:
                strength, start, end = (
                    round(min(abs(weight), 1), 1),
                    self._at(source),
                    self._at(target),
                )
                pen = QPen(
                    colour(
                        theme.BAND if weight > 0 else theme.ALARM,
                        0.25 + (0.6 if len(edges) < 50 else 0.3) * strength,
                    )
                )
                pen.setWidthF(2 if strength > 0.7 and len(edges) < 50 else 1)
                pen.setStyle(Qt.PenStyle.DashLine if recurrent else Qt.PenStyle.SolidLine)
                path, bend = QPainterPath(start), QPointF(max(abs(end.x() - start.x()) / 2, 20), 0)
                path.cubicTo(start + bend, end - bend, end)
                painter.strokePath(path, pen)
            small = font(11)
            for spot in spots:
                x, y = self._at(spot).x(), self._at(spot).y() - 7
                if spot.kind == "input":
                    name = _name(spot)
                    write(
                        painter,
                        QRectF(0, y, self._left - 9, 14),
                        name,
                        theme.DIM,
                        small,
                        theme.RIGHT,
                    )
                elif spot.kind == "hidden":
                    write(
                        painter,
                        QRectF(x - 40, y - 13, 80, 14),
                        spot.activation,
                        theme.TEXT,
                        font(10),
                        theme.CENTRE,
                    )
                else:
                    write(
                        painter,
                        QRectF(x + 11, y - 5, RIGHT - 11, 14),
                        str(spot.name),
                        theme.TEXT,
                        small,
                    )
                    write(
                        painter,
                        QRectF(x + 11, y + 6, RIGHT - 11, 14),
                        spot.activation,
                        theme.DIM,
                        font(10),
                    )
        return picture, spots


def _name(spot: Spot) -> str:
    return "pattern" if str(spot.name).startswith("pattern") else str(spot.name)

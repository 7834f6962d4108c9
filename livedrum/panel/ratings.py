"""A plot of each generation's mean rating, and of the spread about it."""

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from livedrum.panel import theme
from livedrum.panel.controls import Drawn
from livedrum.panel.desk import Desk
from livedrum.panel.theme import colour, font, write
from livedrum.report import Row

BEST = 10
LEFT, TOP, FOOT, DOT = 26, 8, 20, 4  # pixels
LABEL_WIDTH = 44


class Ratings(Drawn):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.generations: list[Row] = []
        self.setMinimumHeight(60)

    def look(self) -> object:
        return self.generations

    def place(self, generation: float, rating: float) -> QPointF:
        x = (generation - 0.5) / max(len(self.generations), 1) * (self.width() - LEFT)
        y = (1 - min(max(rating / BEST, 0), 1)) * (self.height() - TOP - FOOT)
        return QPointF(LEFT + x, TOP + y)

    def draw(self, painter: QPainter) -> None:
        self._draw_axes(painter)
        rated = [row for row in self.generations if row["rated"]]
        means = [self.place(row["generation"], row["rating"]) for row in rated]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour(theme.DIM))
        for row in rated:
            ends = (row["rating"] + side * row["rating spread"] for side in (-1, 1))
            painter.drawLine(QLineF(*(self.place(row["generation"], end) for end in ends)))
        painter.setPen(QPen(colour(theme.BYTEBEAT), 1))
        painter.setBrush(colour(theme.BYTEBEAT))
        painter.drawPolyline(means)
        radius = min(DOT, self.width() / max(len(self.generations), 1) / 2)
        for mean in means:
            painter.drawEllipse(mean, radius, radius)

    def _draw_axes(self, painter: QPainter) -> None:
        small, count = font(theme.SMALL), len(self.generations)
        for rating in (0, BEST // 2, BEST):
            y = round(self.place(0, rating).y())
            painter.fillRect(LEFT, y, self.width() - LEFT, 1, colour(theme.LINE))
            box = QRectF(0, y - TOP, LEFT - 6, 2 * TOP)
            write(painter, box, str(rating), theme.DIM, small, theme.RIGHT)
        for number in range(1, count + 1, 1 + count * LABEL_WIDTH // self.width()):
            x = self.place(number, 0).x() - LABEL_WIDTH / 2
            box = QRectF(x, self.height() - FOOT, LABEL_WIDTH, FOOT)
            write(painter, box, str(number), theme.DIM, small, theme.CENTRE)

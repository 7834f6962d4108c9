"""The dialog that asks for a file or a folder."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_for_file(
    parent: QWidget, title: str, kinds: str | None, take: Callable[[str], object]
) -> None:
    """Or, with None for `kinds`, for a folder."""
    dialog, modes = QFileDialog(parent, title), QFileDialog.FileMode
    dialog.setNameFilters([*filter(None, (kinds, "All files (*)"))])
    dialog.setFileMode(modes.Directory if kinds is None else modes.ExistingFile)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(take)
    dialog.show()  # not modal: panic must stay within reach

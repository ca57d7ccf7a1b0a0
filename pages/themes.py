"""The Themes page."""

from memory_core.ui.shared import shell
from memory_core.ui.themes.page import show_page

with shell.page("Themes") as memory:
    show_page(memory)

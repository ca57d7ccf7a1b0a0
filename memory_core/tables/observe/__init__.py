"""Reads records out of one message or one image, by general knowledge of how documents are laid out."""

from memory_core.tables.observe.chat import observe_text
from memory_core.tables.observe.image import observe_image

__all__ = ["observe_image", "observe_text"]

"""Removes messages and all that came from them.

The intent is recorded first. One transaction then erases the rows, and a sweep that may be repeated clears the files.
"""

from memory_core.upkeep.forgetting.choice import Choice, Wish
from memory_core.upkeep.forgetting.erasure import Forgotten
from memory_core.upkeep.forgetting.forgetter import Forgetter

__all__ = ["Choice", "Forgetter", "Forgotten", "Wish"]

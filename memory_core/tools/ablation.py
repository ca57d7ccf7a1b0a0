"""The parts of Threadback that an evaluation can switch off, as the papers' ablations do."""

from collections.abc import Collection
from typing import Literal

Part = Literal["loop", "tags", "semantic", "tables", "visual", "stepwise"]

WITHOUT: dict[Part, str] = {
    "loop": "One search, no hops, and no tool calls.",
    "tags": "A cue leads straight to its messages.",
    "semantic": "No facts about people, and no topics.",
    "tables": "No tables.",
    "visual": "No search by image vectors.",
    "stepwise": "A plan's arguments are all fixed before any step has run.",
}
_TOOLS: dict[Part, set[str]] = {
    "tags": {"cue_tags"},
    "semantic": {"person_aspects", "person_facts", "topic_events"},
    "tables": {"tables", "calculate"},
    "visual": {"find_images"},
}


def tools_lost(without: Collection[Part]) -> set[str]:
    return {tool for part in without for tool in _TOOLS.get(part, ())}

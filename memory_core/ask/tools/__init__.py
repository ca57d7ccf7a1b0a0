"""MRAgent's operations and free-text search. No tool writes, runs code or reaches the network."""

from typing import Any

from memory_core.ask.tools.base import Tool
from memory_core.ask.tools.episodic import CueTags, EventCues, EventsDuring, EventTimes, Neighbours, TagEvents
from memory_core.ask.tools.search import Search
from memory_core.ask.tools.semantic import PersonAspects, PersonFacts, TopicEvents

__all__ = [
    "TOOLS",
    "CueTags",
    "EventCues",
    "EventTimes",
    "EventsDuring",
    "Neighbours",
    "PersonAspects",
    "PersonFacts",
    "Search",
    "TagEvents",
    "Tool",
    "TopicEvents",
]

TOOLS: dict[str, type[Tool[Any]]] = {
    tool.name: tool
    for tool in (
        Search,
        CueTags,
        TagEvents,
        EventCues,
        Neighbours,
        EventTimes,
        EventsDuring,
        PersonAspects,
        PersonFacts,
        TopicEvents,
    )
}

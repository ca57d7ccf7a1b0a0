"""Search among the images."""

from dataclasses import dataclass, field

from pydantic import Field

from memory_core.graph import nodes
from memory_core.language.wording import counted
from memory_core.timeline.images import ImageHit
from memory_core.tools.base import Tool
from memory_core.tools.context import ToolContext
from memory_core.tools.finding import Finding, Place, ToolError


@dataclass
class Pictured(Finding):
    likeness: dict[int, float] = field(default_factory=dict)
    """By message, from 0 to 1 for the best."""
    hits: list[ImageHit] = field(default_factory=list)


class FindImages(Tool[Pictured]):
    """Find images by what they show or, with no description, those like the question's own image."""

    name = "find_images"
    description: str | None = Field(default=None, max_length=4000)

    def run(self, context: ToolContext) -> Pictured:
        description = (self.description or "").strip()
        if not description and not context.vision.example_hash:
            raise ToolError("The question has no image. Give a description.")
        results = context.vision.search(context.session, description, context.scope)
        if results.notice:
            context.notice(results.notice)
        likeness: dict[int, float] = {}
        for hit in results.hits:
            likeness.setdefault(hit.message_id, hit.score / (results.hits[0].score or 1))
        node = nodes.search(f"Images: {description}" if description else "Images like the question's")
        summary = f"{counted(len(likeness), 'message')} with such an image"
        hops: list[tuple[Place, Place]] = [(node, event) for event in likeness]
        return Pictured(summary, list(likeness), hops=hops, likeness=likeness, hits=results.hits)

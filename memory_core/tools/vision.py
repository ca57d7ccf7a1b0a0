"""The images of one question: the one that it carries, those that it finds, and those that a model gets to see."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from sqlmodel import Session

from memory_core.encoders import Encoders, TextPiece
from memory_core.errors import ThreadbackError
from memory_core.llm import Picture, UserMessage
from memory_core.pictures import open_picture
from memory_core.store.archive import IMAGE_MODEL, Archive
from memory_core.store.messages import Message
from memory_core.store.scope import Scope
from memory_core.timeline.images import ImageResults, search_images

# An image costs about as much as twenty messages.
MOST_SENT = 4
LEADING_MESSAGES = 3
IMAGES_FOUND = 12


class Vision:
    def __init__(self, archive: Archive, encoders: Encoders, example_hash: str | None, *, may_send: bool) -> None:
        self._archive = archive
        self._encoders = encoders
        self._example = archive.get_image(example_hash) if example_hash else None
        self.example_hash = example_hash
        self.may_send = may_send

    @property
    def has_vectors(self) -> bool:
        return self._archive.setting(IMAGE_MODEL) is not None

    @property
    def example_text(self) -> str:
        return "\n".join(piece.text for piece in self._example_pieces)

    def search(self, session: Session, description: str | None, scope: Scope) -> ImageResults:
        """By the description or, with none, by the question's own image."""
        encoders = replace(self._encoders, ocr=lambda _: self._example_pieces)
        example = None if description else self._example
        return search_images(
            self._archive, encoders, session, description=description, example=example, scope=scope, limit=IMAGES_FOUND
        )

    def originals(self, best: Iterable[Message], sent: set[str]) -> UserMessage | None:
        """The question's image and those of the leading messages, unless already in `sent`, which is updated."""
        wanted = {self.example_hash: "the question"} if self.example_hash else {}
        for message in list(best)[:LEADING_MESSAGES]:
            for image in message.attachments:
                if image.hash and len(image.page_starts) < 2:  # Of a longer PDF, the excerpt has the right page.
                    wanted.setdefault(image.hash, f"[m{message.id}]")
        pictures = {}
        for digest in wanted if self.may_send else ():
            if digest not in sent and len(sent) < MOST_SENT:
                sent.add(digest)
                with suppress(ThreadbackError):  # Its text is still in the excerpt.
                    pictures[digest] = Picture.of(self._archive.get_image(digest))
        caption = "The attached images belong, in order, to: " + ", ".join(wanted[digest] for digest in pictures)
        return UserMessage(caption, tuple(pictures.values())) if pictures else None

    @cached_property
    def _example_pieces(self) -> list[TextPiece]:
        return self._encoders.ocr(open_picture(self._example)) if self._example else []

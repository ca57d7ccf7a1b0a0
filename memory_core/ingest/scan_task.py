"""A scan as a model's task: the rows that have no label yet, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.filters import scope_of
from memory_core.ingest.model_plan import Batch, halved
from memory_core.labels import scans
from memory_core.labels.labelling import MOST_TURNS, TOKENS_PER_LABEL, Labellable, labelling_request, labels_from_reply
from memory_core.labels.scans import Labelled, Per, Scan
from memory_core.llm import Request, estimate_tokens
from memory_core.store.batches import batches
from memory_core.store.label_models import LEARNT, ScanLabel
from memory_core.store.messages import in_order, load_messages
from memory_core.store.models import StoredMessage, StoredSource

MOST_ITEMS = 40
MOST_TOKENS = 5000


class ScanTask:
    name = "the scan"
    purpose = "scan"

    def __init__(self, scan: Scan, model: str) -> None:
        self.scan = scan
        self._model = model
        # A model that names its own labels must see those that it has given so far, or it names one thing twice.
        self.is_sequential = not scan.labels

    def batches(self, session: Session) -> Iterator[Batch[Sequence[Labellable]]]:
        return self.packed(items_of(session, self.scan.per, self._unlabelled(session)))

    def packed(self, items: Iterable[Labellable]) -> Iterator[Batch[Sequence[Labellable]]]:
        held: list[Labellable] = []
        tokens = 0
        for item in items:
            size = estimate_tokens(item.line(0))
            if held and (len(held) == MOST_ITEMS or tokens + size > MOST_TOKENS):
                yield _batch(held)
                held, tokens = [], 0
            held.append(item)
            tokens += size
        if held:
            yield _batch(held)

    def halves(self, items: Sequence[Labellable]) -> list[Batch[Sequence[Labellable]]]:
        return [_batch(half) for half in halved(items)]

    def abridged(self, items: Sequence[Labellable]) -> Batch[Sequence[Labellable]] | None:
        shorter = items[0].shorter()
        return _batch([shorter]) if shorter else None

    def identity(self, items: Sequence[Labellable]) -> object:
        scan = self.scan
        return scan.name, scan.question, scan.per, scan.labels, [(item.row_id, item.size) for item in items]

    def request(self, session: Session, items: Sequence[Labellable]) -> Request:
        return labelling_request(self.scan, items, self._known(session))

    def likely_output(self, items: Sequence[Labellable], request: Request) -> int:
        return TOKENS_PER_LABEL * len(items)

    def store(self, session: Session, items: Sequence[Labellable], reply: str) -> int:
        found = labels_from_reply(self.scan, items, self._known(session), reply)
        labels = [
            Labelled(
                one.row_id, found[one.row_id][1], found[one.row_id][0], one.size, self._model, abridged=one.is_abridged
            )
            for one in items
            if one.row_id in found
        ]
        scans.put_labels(session, scans.save(session, self.scan), list(map(self.as_stored, labels)))
        return len(items) - len(found)

    def as_stored(self, label: Labelled) -> Labelled:
        return label

    def finish(self, session: Session) -> None:
        """The column is read from its labels when it is next asked about."""

    def _known(self, session: Session) -> list[str]:
        return [label for label in scans.label_counts(session, scans.id_of(session, self.scan)) if label != scans.NONE]

    def _unlabelled(self, session: Session) -> list[int]:
        """A label that a classifier learnt is only a guess at the model's."""
        scan_id, passing = scans.id_of(session, self.scan), scope_of(session, self.scan.filters).conditions()
        read = select(ScanLabel.row_id, ScanLabel.messages).where(
            ScanLabel.scan_id == scan_id, ScanLabel.model != LEARNT
        )
        done = dict(session.exec(read).all())
        if self.scan.per == "message":
            return sorted(set(session.exec(select(StoredMessage.id).where(*passing))) - done.keys())
        chat = col(StoredMessage.conversation_id)
        wanted = select(chat).join(StoredSource).where(StoredSource.format != "image", *passing)
        sizes = session.exec(select(chat, func.count()).where(chat.in_(wanted)).group_by(chat).order_by(chat)).all()
        return [chat_id for chat_id, size in sizes if done.get(chat_id) != size]


def items_of(session: Session, per: Per, row_ids: Sequence[int]) -> Iterator[Labellable]:
    if per == "message":
        for some in batches(row_ids):
            yield from (Labellable.of(id_, 1, [message]) for id_, message in load_messages(session, some).items())
        return
    for chat_id in row_ids:
        ids = list(session.exec(in_order(select(StoredMessage.id).where(StoredMessage.conversation_id == chat_id))))
        ends = ids if len(ids) <= MOST_TURNS else ids[: MOST_TURNS // 2] + ids[-MOST_TURNS // 2 :]
        yield Labellable.of(chat_id, len(ids), list(load_messages(session, ends).values()))


def _batch(items: Sequence[Labellable]) -> Batch[Sequence[Labellable]]:
    return Batch(items, sum(len(item.turns) for item in items), in_part=sum(item.is_abridged for item in items))

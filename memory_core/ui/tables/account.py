"""Under a figure: what was merged and what was left out, with a way to overrule each."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import streamlit as st

from memory_core import Memory
from memory_core.ask.trace import Quote
from memory_core.language.wording import counted, shortened
from memory_core.tables.accounts import Account, Seen, Unread
from memory_core.tables.table import Tested
from memory_core.ui.shared import access, messages, plain, shell
from memory_core.ui.shared.paging import page_offset

PAGE_SIZE, SHOWN_CHARACTERS = 5, 240
T = TypeVar("T")


def show_account(
    memory: Memory,
    table: str,
    key: str,
    message_ids: Collection[int] | None = None,
    after_change: Callable[[], object] = lambda: None,
    conditions: Sequence[Tested] = (),
    *,
    with_amounts: bool = True,
) -> None:
    account = memory.editor.account(table, message_ids, conditions)
    account = account if with_amounts else account.without_amounts()
    if title := _title(account):
        with st.expander(title, icon=":material/rule:"), shell.shown_errors():
            _Lists(memory, table, f"account {key}", after_change).show(account)


def _title(account: Account) -> str:
    left_out = len(account.left_out) + len(account.unread)
    parts = {
        f"{counted(len(account.repeats), 'repeat')} merged": account.repeats,
        f"{left_out:,} left out": left_out,
        f"{counted(len(account.images), 'image')} not read": account.images,
        f"{len(account.overruled):,} overruled": account.overruled,
    }
    return ", ".join(words for words, present in parts.items() if present)


class _Lists:
    def __init__(self, memory: Memory, table: str, key: str, after_change: Callable[[], object]) -> None:
        self._memory, self._table, self._key, self._after_change = memory, table, key, after_change

    def show(self, account: Account) -> None:
        editor = self._memory.editor
        for first, again in self._page("Merged, and counted once", account.repeats):
            with self._entry("repeat", again, f"Taken for a repeat of {first.words} ({first.byline})"):
                self._offer("Count it separately", again, partial(editor.count_apart, self._table, again.key))
        for unread in self._page("In the table, but with a figure that could not be read", account.unread):
            with self._entry(f"unread {unread.column}", unread.seen, unread.reason):
                self._ask_for_value(unread)
        for seen, reason in self._page("Left out of the table", account.left_out):
            with self._entry("left out", seen, reason):
                self._offer("Count it", seen, partial(editor.count_in, self._table, seen.key))
        for seen, reason in self._page("Images that could not be read", account.images):
            with self._entry("image", seen, reason):
                pass
        for seen, summary, ids in self._page("Overruled", account.overruled):
            with self._entry(f"overruled {ids[0]}", seen, summary):
                self._offer("Undo", seen, partial(editor.undo_rulings, ids), str(ids[0]))

    def _page(self, heading: str, entries: Sequence[T]) -> Iterator[T]:
        if entries:
            plain.text(heading, "strong")
            start = page_offset(len(entries), PAGE_SIZE, "Records", f"{self._key} {heading} {len(entries)}")
            yield from entries[start : start + PAGE_SIZE]

    @contextmanager
    def _entry(self, kind: str, seen: Seen, remark: str) -> Iterator[None]:
        cell = next(iter(seen.sighting.cells.values()))
        quote = Quote(image_hash=cell.image_hash, start=cell.span[0], end=cell.span[1]) if cell.span else None
        with st.container(border=True, gap="xsmall"):
            st.html(
                plain.block(seen.byline, "muted")
                + plain.block(shortened(seen.words, SHOWN_CHARACTERS))
                + plain.block(shortened(remark, SHOWN_CHARACTERS), "muted")
            )
            with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
                yield
                if st.button("Open", key=f"{self._key} open {kind} {seen.key}", type="tertiary"):
                    messages.open_message(self._memory, seen.showing.message_id, quote)

    def _offer(self, label: str, seen: Seen, change: Callable[[], None], which: str = "") -> None:
        if not access.is_read_only() and st.button(label, key=f"{self._key} {label} {seen.key} {which}"):
            self._make(change)

    def _ask_for_value(self, unread: Unread) -> None:
        if access.is_read_only():
            return
        form = st.form(f"{self._key} {unread.row_key} {unread.column}", border=False, width=320)
        with form.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
            written = st.text_input(f"Its {plain.label(unread.column)}")
            submitted = st.form_submit_button("Count this")
        if submitted:
            self._make(partial(self._memory.editor.correct, self._table, unread.row_key, unread.column, written))

    def _make(self, change: Callable[[], None]) -> None:
        with shell.shown_errors():
            change()
            self._after_change()
            st.rerun()

"""Decides which chats and messages of a file the archive already has. docs/importing.md tells users the outcome.

Two things must hold: overlapping exports of one chat, in any order, give the same archive as the whole, and two
different chats never share a message. No key that is made from one message can give both, so a file is first read
into `entries`, and each of its chats is laid beside the `known` ones that it might be. `pairing` finds the messages
that two chats share, `overlap` judges from that whether they are one, and `desks` judges a ticket that shares none.
`dates` and `dividing` find messages on other days and in other conversations, `forgotten` finds what the user wants
kept out, and `matching` puts it together. Matching writes nothing, so a preview and an import reach the same verdict.
"""

from memory_core.ingest.identity.dates import in_other_order
from memory_core.ingest.identity.entries import Chat, Entry, Origin, Outline, are_days_apart, series_of
from memory_core.ingest.identity.forgotten import keep_out_strays, let_in, remember_forgotten
from memory_core.ingest.identity.known import Known, origins_of
from memory_core.ingest.identity.matching import match

__all__ = [
    "Chat",
    "Entry",
    "Known",
    "Origin",
    "Outline",
    "are_days_apart",
    "in_other_order",
    "keep_out_strays",
    "let_in",
    "match",
    "origins_of",
    "remember_forgotten",
    "series_of",
]

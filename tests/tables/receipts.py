"""A chat with receipts, of which some were not read whole."""

from tests.archives import screenshot, write_chat

RECEIPTS = {
    "whole.png": ("Harbour Cafe", "Date: 2026-03-14", "Subtotal $10.00", "Tax $2.00", "Total $12.00"),
    "other.png": ("Fernhill Seeds", "Date: 2026-03-15", "Subtotal $20.00", "Tax $4.00", "Total $24.00"),
    "odd.png": ("Oxbow Tools", "Date: 2026-03-16", "Subtotal $30.00", "Tax $6.00", "Total $86.00"),
    "undated.png": ("Quay Bakery", "Subtotal $5.00", "Tax $1.00", "Total $6.00"),
    "torn.png": ("rn il 4.50 ii", "nn 7.25 lr"),
    "sign.png": ("Gate 7 closes at 18.30",),
}


def write_receipts(folder):
    folder.mkdir()
    for name, lines in RECEIPTS.items():
        (folder / name).write_bytes(screenshot(*lines))
    turns = [(f"2026-03-2{day}T10:00", "Ana", "For the books", name) for day, name in enumerate(RECEIPTS)]
    write_chat(folder / "chat.jsonl", turns)
    return folder

"""Tables made by hand, for whatever reads tables."""

from datetime import datetime

from memory_core.tables.table import Cell, Column, Row, Table
from memory_core.tables.values import parse_value


def table(name, columns, *lines, kinds=(), first_message=1):
    """`columns` maps names to types. A line is an ISO day or None, and then each cell as written, or None."""
    rows = []
    for place, (day, *written) in enumerate(lines):
        id_ = first_message + place
        values = {
            column: parse_value(text, expected="text" if kind == "category" else kind)
            for (column, kind), text in zip(columns.items(), written, strict=True)
            if text
        }
        cells = {column: Cell(value, id_) for column, value in values.items()}
        rows.append(Row(f"{name}{place}", place + 1, day and datetime.fromisoformat(day), "made.jsonl", (id_,), cells))

    def units(column):
        return tuple(dict.fromkeys(row.value(column).unit for row in rows if row.value(column)))

    return Table(name, "", tuple(Column(c, kind, units=units(c)) for c, kind in columns.items()), tuple(rows), kinds)


ORDERS = table(
    "Orders",
    {"shop": "category", "order number": "text", "total": "money", "delivery": "money"},
    ("2025-01-10", "Fernhill Seeds", "FS-101", "$40.00", "$5.00"),
    ("2025-02-03", "Oxbow", "OX-7", "$250.50", None),
    ("2025-03-02", "Fernhill Seeds", "FS-140", "$120.25", "$0.00"),
    ("2025-03-20", "Oxbow", "OX-9", "$180.00", "$9.00"),
    ("2025-03-28", "Fernhill Seeds", "FS-177", None, None),
    ("2025-05-15", "山田園", "Y-3", "$99.00", None),
    kinds=("order",),
)
WALKS = table(
    "Daily summaries",
    {"steps": "number", "resting heart rate": "number", "sleep": "number"},
    ("2025-03-01", "4,000", "70 bpm", "6 h 30 min"),
    ("2025-03-02", "12,500", "66 bpm", "8 h 0 min"),
    ("2025-04-05", "15,000", "62 bpm", None),
    ("2025-04-06", "1,000", None, "7 h 30 min"),
    first_message=7,
)
HIVES = table(
    "Hive inspections",
    {"hive": "category", "frames": "number", "honey": "number"},
    ("2025-04-01", "Clover", "6", "2.5 kg"),
    ("2025-04-20", "Heather", "9", "4 kg"),
    ("2025-05-11", "Clover", "8", "3 kg"),
    first_message=9,
)
# Chat turns from which a table of orders is induced.
PURCHASES = [
    (f"{day}T10:00", "Ines", f"Order number: {number}\nShop: {shop}\nTotal: {total}")
    for day, number, shop, total in [
        ("2025-01-10", "FS-101", "Fernhill <b>Seeds</b>", "$40.00"),
        ("2025-02-03", "OX-7", "Oxbow", "$250.50"),
        ("2025-03-02", "FS-140", "Fernhill <b>Seeds</b>", "$120.25"),
        ("2025-03-20", "OX-9", "Oxbow", "$180.00"),
    ]
]


MUDDLED = [
    (f"2026-03-{day:02}T09:00", "Ana", text)
    for day, text in enumerate(
        [
            "Order no: A-100, Item: lamp, Total: $40",
            "Order no: A-100, Item: lamp, Total: $40",
            "Order no: A-101, Item: rug, Total: $30 by card",
            "Order no: A-102, Item: pots, Total: $20-30",
            "Total: $7, Bags: 2, Gate: north",
            "The <b>plumber</b> quoted $180 this morning.",
        ],
        1,
    )
]
"""A repeat, an amount that cannot be read, a record like no other, and a quote in prose."""
FAMILY = [
    ("2026-03-02T09:00", "Ana Silva", "I paid the plumber $180 this morning"),
    ("2026-03-02T09:05", "Ben", "The electrician quoted $400"),
    ("2026-03-03T09:00", "Ben", "Sent Ana $40 for the birthday card"),
    ("2026-03-04T09:00", "Ben", "Ana paid the plumber $180 already, don't pay him twice"),
    ("2026-03-10T09:00", "Ana Silva", "The plumber came back. Paid him $95 for the boiler."),
    ("2026-03-12T09:00", "Ana Silva", "Got a $30 refund for the lamp"),
    ("2026-03-15T09:00", "Ben", "My boss paid $900 for a new bike"),
    ("2026-04-01T09:00", "Ben", "Paid the vet $120 yesterday"),
    ("2026-04-05T09:00", "Ana Silva", "I'll pay the plumber $60 tomorrow"),
    ("2026-04-09T09:00", "Ana Silva", "bought a car seat for 85 bucks"),
    ("2026-05-01T09:00", "Yuki", "電気屋さんに8,000円払った"),
    ("2026-05-03T09:00", "Li", "我给了房东3000块"),
]
"""Payments told in sentences, among a quote, a repeat, a refund, a plan and an outsider's payment."""

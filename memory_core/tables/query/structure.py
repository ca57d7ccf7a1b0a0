"""A question about one table, in a form that can be shown, changed and run."""

from typing import Literal

from pydantic import BaseModel, Field

from memory_core.tables.operations import Condition

Operation = Literal[
    "count", "distinct", "sum", "mean", "median", "highest", "lowest", "latest", "earliest", "lookup", "difference",
    "change",
]  # fmt: skip
Extreme = Literal["highest", "lowest"]

OPERATIONS: dict[Operation, str] = {
    "count": "Count",
    "distinct": "Count the different values",
    "sum": "Add up",
    "mean": "Average",
    "median": "Median",
    "highest": "Highest",
    "lowest": "Lowest",
    "latest": "Latest",
    "earliest": "Earliest",
    "lookup": "Look up",
    "difference": "Highest less lowest",
    "change": "Change over time",
}


class Query(BaseModel, frozen=True):
    table: str
    operation: Operation
    column: str | None = None
    filters: tuple[Condition, ...] = ()
    group_by: str | None = None
    """A column, or day, week, month or year."""
    pick: Extreme | None = None
    """Keeps only the highest or lowest of the groups."""
    top: int = Field(default=1, ge=1)
    """How many are kept, of the highest or lowest."""

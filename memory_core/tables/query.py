"""A question about one table, in a form that can be shown, changed and run."""

from typing import Literal

from pydantic import BaseModel, Field

from memory_core.tables.operations import Condition
from memory_core.tables.operations.conditions import TESTS_IN_WORDS
from memory_core.tables.operations.grouping import grouping_in_words
from memory_core.tables.table import Table

Operation = Literal[
    "count", "distinct", "sum", "mean", "median", "highest", "lowest", "latest", "earliest", "lookup", "difference",
    "change", "share", "list", "split",
]  # fmt: skip
Extreme = Literal["highest", "lowest"]
OverGroups = Literal["mean", "median", "count"]

OPERATIONS: dict[Operation, str] = {
    "count": "Count",
    "share": "Share, in percent",
    "list": "List",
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
    "split": "Who owes whom, split evenly",
}
OVER_GROUPS: dict[OverGroups, str] = {"mean": "their average", "median": "their median", "count": "how many there are"}


class Query(BaseModel, frozen=True):
    table: str
    operation: Operation
    column: str | None = None
    filters: tuple[Condition, ...] = ()
    either: tuple[Condition, ...] = ()
    """A row must also meet one of these."""
    part: tuple[Condition, ...] | None = None
    """For a share, what the rows that pass the filters are tested for. With no conditions, it is each group's share
    of them all. With None, the part is among the filters, as `whole_of` says."""
    sides: tuple[Condition, ...] = ()
    """What is compared."""
    group_by: str | None = None
    """A column or a period; two of those, as in "month, shop"; or a day at which to split the rows."""
    having: Condition | None = None
    """Keeps the groups whose figure passes."""
    then: OverGroups | None = None
    """Makes one figure of the groups'."""
    pick: Extreme | None = None
    """Keeps only the highest or lowest of the groups."""
    top: int = Field(default=1, ge=1)
    """How many are kept, of the highest or lowest."""
    unit: str | None = None
    """That in which to give lengths of time, where it is not the column's own."""
    among: tuple[str, ...] = ()
    """For a split, those who share the cost although they paid nothing."""

    def parts_in_words(self, table: Table) -> dict[str, str]:
        """By the field that each is about. Those that it does not use are left out."""

        def listed(opening: str, conditions: tuple[Condition, ...] | None, link: str) -> str:
            return f"{opening} {link.join(one.in_words(table) for one in conditions)}" if conditions else ""

        kept = [f"those whose figure {TESTS_IN_WORDS[self.having.operator]} {self.having.value}"] if self.having else []
        kept += [f"the {f'{self.top} ' * (self.top > 1)}{self.pick}"] if self.pick else []
        parts = {
            "operation": OPERATIONS[self.operation] + (f" ({self.column})" if self.column else ""),
            "part": listed("for which", self.part, " and "),
            "group_by": grouping_in_words(self.group_by).strip() if self.group_by else "",
            "sides": listed("comparing", self.sides, " with "),
            "pick": ", and ".join([*kept, *([OVER_GROUPS[self.then]] if self.then else [])]),
            "table": f"in {self.table}",
            "filters": listed("where", self.filters, " and "),
            "either": listed("where either", self.either, " or "),
        }
        return {name: words for name, words in parts.items() if words}

    def in_words(self, table: Table) -> str:
        return ", ".join(self.parts_in_words(table).values())

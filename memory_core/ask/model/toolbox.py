"""The tools that each method offers. `auto` has a few strong ones, which other assistants get too."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from memory_core.ask.figures.calculation import run_query
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model.metadata import describe_tables, every_table, name_others
from memory_core.language.wording import shortened
from memory_core.tables.operations import Condition
from memory_core.tables.query import Extreme, Operation, OverGroups, Query
from memory_core.tools import TOOLS, FindImages, Tool
from memory_core.tools.ablation import Part, tools_lost
from memory_core.tools.analytic import MOST_TOP
from memory_core.tools.base import Names, listed
from memory_core.tools.context import ToolContext
from memory_core.tools.finding import Computed, Finding, ToolError
from memory_core.tools.reading import Read, SearchWithReplies

Toolbox = Mapping[str, type[Tool[Any]]]
Conditions = Annotated[list[Condition], BeforeValidator(listed), Field(max_length=20)]

ROWS_LISTED = 25
MOST_DESCRIBED, EVERY_TABLE_TOKENS = 12, 1200


@dataclass
class Described(Finding):
    lines: list[str] = field(default_factory=list)
    """Ready for a prompt."""


class Tables(Tool[Described]):
    """List the tables, to count, sum or rank all messages or records."""

    name = "tables"

    def run(self, context: ToolContext) -> Described:
        assert isinstance(context, Inquiry)
        tables = every_table(context)
        lines = describe_tables(context, tables[:MOST_DESCRIBED], EVERY_TABLE_TOKENS)
        return Described("The tables", lines=[*lines, *name_others(context, tables[:MOST_DESCRIBED])])


class Calculate(Tool[Computed]):
    """Work out a figure, or list rows, over a whole table. Do no arithmetic yourself. Every table has the columns
    when (2026-03-18, 2026-03, 2026 or a..b) and weekday; records also have message sender. "a | b" gives choices.
    highest and lowest give the top rows by column; to rank groups, use group_by and pick."""

    name = "calculate"
    table: str
    operation: Operation
    column: str | None = None
    where: Conditions = Field(default_factory=list)
    part: Conditions = Field(default_factory=list, description="share: the rows that meet this, out of `where`")
    compare: Conditions = Field(default_factory=list, description="a figure for each, and their difference")
    group_by: str | None = Field(default=None, description="a column, day, week, month, year, or two: month, shop")
    pick: Extreme | None = None
    top: int = Field(default=1, ge=1, le=MOST_TOP)
    then: OverGroups | None = Field(default=None, description="of the groups' figures")
    among: Names = Field(default_factory=list, description="split: those who share but paid nothing")

    def run(self, context: ToolContext) -> Computed:
        steps = _Steps(context)
        computed = run_query(steps, self._query())
        # Only the last result is shown, so it answers for the hops of those before it.
        whole = replace(computed, hops=[hop for step in steps.made for hop in step.hops])
        context.tables.results[whole.handle] = whole
        return replace(whole, rows_listed=ROWS_LISTED) if self.operation == "list" else whole

    def _query(self) -> Query:
        is_share = self.operation == "share"
        if is_share and not (self.part or self.group_by or self.compare):
            raise ToolError("A share needs `part`, the rows to count. `where` says what it is out of.")
        if self.part and not is_share:
            raise ToolError("`part` goes with the operation share. Put other conditions in `where`.")
        return Query(
            **self.model_dump(include={"table", "operation", "column", "group_by", "pick", "top", "then", "among"}),
            filters=tuple(self.where),
            part=tuple(self.part) if is_share else None,
            sides=tuple(self.compare),
        )


@dataclass
class _Steps:
    context: ToolContext
    made: list[Computed] = field(default_factory=list)

    def call(self, tool: Tool[Computed], /) -> Computed:
        self.made.append(tool.run(self.context))
        return self.made[-1]


SHARED_TOOLS: Toolbox = {tool.name: tool for tool in (SearchWithReplies, Read, FindImages, Tables, Calculate)}
"""In a fixed order, those that every question gets first, so that requests begin alike."""


def auto_tools(inquiry: Inquiry, *, counting: bool) -> Toolbox:
    """A question that seems to count nothing gets `tables`, which is small, and `calculate` once it calls that."""
    trace = inquiry.trace
    left_out = {Tables.name if counting else Calculate.name, *tools_lost(trace.without)}
    if not (trace.image_hash or inquiry.vision.has_vectors):
        left_out.add(FindImages.name)
    return {name: tool for name, tool in SHARED_TOOLS.items() if name not in left_out}


def graph_tools(without: Collection[Part]) -> Toolbox:
    return {name: tool for name, tool in TOOLS.items() if name not in tools_lost(without)}


def parse_call(name: str, arguments: str, tools: Toolbox) -> Tool[Any]:
    if name not in tools:
        raise ToolError(f"There is no tool “{shortened(name, 40)}”. The tools are {', '.join(tools)}.")
    try:
        return tools[name].model_validate_json(arguments or "{}")
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, item['loc'])) or 'arguments'}: {item['msg']}" for item in error.errors()[:3])
        raise ToolError(f"Invalid call. {'; '.join(problems)}.") from None

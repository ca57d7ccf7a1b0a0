"""An answer as a file that can be sent on: HTML, Markdown, JSON, or its evidence as CSV."""

from collections.abc import Callable
from typing import Literal, get_args

from memory_core.ask.trace import Trace
from memory_core.errors import ThreadbackError
from memory_core.reports.cited import cited_only
from memory_core.reports.hiding import NOTHING, Hidden
from memory_core.reports.markdown import as_markdown
from memory_core.reports.page import as_page
from memory_core.reports.redaction import redacted_trace
from memory_core.reports.sheets import evidence_sheet

__all__ = ["SUFFIXES", "Format", "export"]

Format = Literal["html", "markdown", "json", "csv"]
SUFFIXES: dict[Format, str] = {"html": ".html", "markdown": ".md", "json": ".json", "csv": ".csv"}


def export(
    trace: Trace, format: Format, load_image: Callable[[str], bytes], hidden: Hidden = NOTHING, *, uncited: bool = False
) -> bytes:
    """With anything `hidden`, images are left out, since those could show it."""
    if format not in get_args(Format):
        raise ThreadbackError(f"There is no format {format!r}. Choose one of: {', '.join(get_args(Format))}.")
    trace = redacted_trace(trace if uncited else cited_only(trace), hidden)
    if format == "csv":
        return evidence_sheet(trace)
    if format == "json":
        return trace.model_dump_json(indent=1).encode()
    return (as_markdown if format == "markdown" else as_page)(trace, None if hidden else load_image).encode()

"""An answer as one HTML file. It holds no script and may load nothing, so it opens offline and tells no one."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from html import escape
from importlib.resources import files

from memory_core.ask.trace import Computation, Evidence, Trace
from memory_core.errors import ThreadbackError
from memory_core.language.matching import Span
from memory_core.pictures import as_jpeg, open_picture
from memory_core.reports import outcome, wording
from memory_core.reports.figures import chart_svg
from memory_core.reports.hops import hops_html

LONGEST_SIDE, SHORTEST_SIDE = 1400, 720
LONG = 2.5
"""An image with sides further apart than this scrolls, since fitted whole it could not be read."""
_STYLES = ("page.css", "answer.css")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

LoadImage = Callable[[str], bytes] | None


def as_page(trace: Trace, load_image: LoadImage) -> str:
    style = "".join(files("memory_core.reports").joinpath(name).read_text("utf-8") for name in _STYLES)
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(trace.question)}</title><style>{style}</style></head>\n<body>\n"
        + "\n".join(_sections(trace, load_image))
        + "\n</body></html>\n"
    )


def _sections(trace: Trace, load_image: LoadImage) -> Iterator[str]:
    yield _tag("p", f"Threadback · asked {trace.asked:%d %b %Y, %H:%M %Z}", "muted")
    yield _tag("h1", trace.question)
    yield _picture(trace.image_hash, "The image that came with the question", load_image)
    yield f'<div class="card tb-card-{trace.outcome}">{outcome.heading_html(trace)}'
    yield outcome.outcome_html(trace, _citation) + _tag("p", trace.coverage, "coverage")
    yield _tag("p", wording.provenance(trace), "muted") + "</div>"
    yield from (_tag("p", warning, "warning") for warning in wording.warnings(trace))
    for computation in trace.computations:
        yield from _computation(computation)
    hops = hops_html(trace, linked=True)
    found_by, evidence = f"<h2>How it was found</h2>{hops}" if hops else "", "\n".join(_exchanges(trace, load_image))
    # With no answer, the passages are what there is to read.
    yield from (evidence, found_by) if trace.outcome == "not_sure" else (found_by, evidence)
    yield "<h2>Tool chain</h2>"
    steps = [
        (n, s.tool, s.reason, wording.arguments(s), s.summary, wording.step_facts(s))
        for n, s in enumerate(trace.steps, 1)
    ]
    yield _table(["Step", "Tool", "Why", "Arguments", "Result", "Took"], steps)
    yield "<h2>Cost</h2>"
    for rows in wording.cost_tables(trace):
        yield _table(rows[0], (row.values() for row in rows))


def _citation(number: int) -> str:
    return f'<a class="tb-cite" href="#evidence-{number}">{number}</a>'


def _exchanges(trace: Trace, load_image: LoadImage) -> Iterator[str]:
    if not trace.evidence:
        return
    yield _tag("h2", outcome.EVIDENCE_HEADINGS[trace.outcome])
    yield "" if trace.found else _tag("p", outcome.PASSAGES_EXPLAINED, "muted")
    for exchange in outcome.exchanges(trace):
        turns = (
            f'<div class="turn" id="evidence-{number}">{"".join(_evidence(number, item, load_image))}</div>'
            for number, item in exchange
        )
        yield f'<div class="card">{"".join(turns)}</div>'


def _computation(computation: Computation) -> Iterator[str]:
    yield _tag("h2", computation.title) + _tag("p", f"Covers {computation.coverage}", "muted")
    for chart in computation.charts:
        yield _tag("p", chart.title) + chart_svg(chart) + _tag("p", chart.note, "muted")
    filled = [place for place in range(len(computation.columns)) if any(row.cells[place] for row in computation.rows)]
    rows = ([row.day, *(row.cells[place] for place in filled), "; ".join(row.doubts)] for row in computation.rows)
    table = _table(["when", *(computation.columns[place] for place in filled), "doubt"], rows)
    yield f"<details><summary>The rows</summary>{table}{_tag('p', wording.rows_shown(computation), 'muted')}</details>"


def _evidence(number: int, item: Evidence, load_image: LoadImage) -> Iterator[str]:
    yield f'<p class="muted"><b>[{number}]</b> {escape(wording.byline(item))}</p>'
    yield _marked(item.text, wording.quoted_spans(item.text, item.quote, None))
    for image in item.attachments:
        yield _tag("p", wording.attachment_label(image, item.quote), "muted")
        if image.hash:
            page = wording.cited_page(image, item.quote)
            picture = _picture(image.hash, image.name, load_image, page)
            yield f'<div class="beside">{picture}{_marked(*wording.page_text(image, page, item.quote))}</div>'
    yield from (_tag("p", f"Since changed: {change}", "warning") for change in item.superseded)
    yield _tag("p", wording.fields_in_words(item.fields), "muted")
    yield _tag("p", wording.origin(item), "muted")


def _marked(text: str, spans: list[Span]) -> str:
    return f'<p class="said">{wording.highlighted(text, spans)}</p>' if text else ""


def _picture(image_hash: str | None, name: str, load_image: LoadImage, page: int = 0) -> str:
    if not image_hash or not load_image:
        return ""
    try:
        jpeg = as_jpeg(load_image(image_hash), LONGEST_SIDE, SHORTEST_SIDE, page)
    except ThreadbackError as error:
        return _tag("p", str(error), "warning")
    width, height = open_picture(jpeg).size
    shape = " tall" if height > LONG * width else " broad" if width > LONG * height else ""
    image = f'<img alt="{escape(name)}" src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">'
    return f'<div class="picture{shape}">{image}</div>'


def _table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    def line(cells: Iterable[object], tag: str) -> str:
        return (
            "<tr>" + "".join(f"<{tag}>{escape('' if cell is None else str(cell))}</{tag}>" for cell in cells) + "</tr>"
        )

    return f'<div class="wide"><table>{line(headings, "th")}{"".join(line(row, "td") for row in rows)}</table></div>'


def _tag(name: str, text: str, style: str = "") -> str:
    return f'<{name} class="{style}">{escape(text)}</{name}>' if text else ""

"""The hop graph and the charts as SVG, which needs no script to show."""

import textwrap
from collections.abc import Iterable, Iterator
from html import escape
from unicodedata import east_asian_width

from memory_core.ask.trace import Chart, Trace
from memory_core.graph.nodes import Node
from memory_core.language.wording import shortened
from memory_core.reports.drawing import STYLES, Drawing, draw_trace

BOX_WIDTH, BOX_HEIGHT, RADIUS, MARGIN = 112, 38, 15, 70
CHART_WIDTH, LABEL_WIDTH, BAR_HEIGHT, COLUMNS_HEIGHT = 760, 250, 24, 180
_ARROW = (
    '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">'
    '<path d="M0 0L8 4L0 8z" fill="#8a949b"/></marker>'
)


def graph_svg(trace: Trace) -> str:
    drawing = draw_trace(trace)
    if not drawing.edges:
        return ""
    parts = [_ARROW, *(_edge(drawing, *ends) for ends in drawing.edges), *(_node(drawing, n) for n in drawing.nodes)]
    xs, ys = zip(*drawing.positions.values(), strict=True)
    box = min(xs) - MARGIN, min(ys) - MARGIN / 2, max(xs) - min(xs) + 2 * MARGIN, max(ys) - min(ys) + MARGIN
    return _svg(box, "The hops from the question to its evidence", parts)


def chart_svg(chart: Chart) -> str:
    if chart.kind == "bars":
        return _svg((0, 0, CHART_WIDTH, BAR_HEIGHT * len(chart.points)), chart.title or "Chart", _bars(chart))
    return _svg((0, 0, CHART_WIDTH, COLUMNS_HEIGHT + 22), chart.title or "Chart", _columns(chart))


def _edge(drawing: Drawing, source: str, target: str) -> str:
    (x1, y1), (x2, y2) = drawing.positions[source], drawing.positions[target]
    out, back = (RADIUS if id_ in drawing.badges else BOX_WIDTH / 2 for id_ in (source, target))
    side = 1 if x2 >= x1 else -1
    line = f"L{x2 - side * back} {y2}" if x1 != x2 else f"Q{x1 + out + 30} {(y1 + y2) / 2} {x2 + back} {y2}"
    return _element("path", d=f"M{x1 + side * out} {y1}{line}", class_="edge", marker_end="url(#arrow)")


def _node(drawing: Drawing, node: Node) -> str:
    (x, y), (name, colour), badge = drawing.positions[node.id], STYLES[node.kind], drawing.badges.get(node.id)
    style = "cited" if node.id in drawing.stressed else ""
    box = {"x": -BOX_WIDTH / 2, "y": -BOX_HEIGHT / 2, "width": BOX_WIDTH, "height": BOX_HEIGHT, "rx": 6}
    shape = _element("circle" if badge else "rect", "", fill=colour, class_=style, **({"r": RADIUS} if badge else box))
    width = 9 if any(east_asian_width(character) == "W" for character in node.label) else 17
    lines = [badge] if badge else textwrap.wrap(shortened(node.label, 2 * width), width, max_lines=2, placeholder="…")
    words = "".join(_text(line, 0, 4 + 14 * row - 7 * (len(lines) - 1), "middle") for row, line in enumerate(lines))
    title = _element("title", escape(f"{name}: {node.label}"))
    group = _element("g", title + shape + words, transform=f"translate({x} {y})", class_="node")
    return _element("a", group, href=f"#evidence-{badge}") if badge and badge.isdecimal() else group


def _bars(chart: Chart) -> Iterator[str]:
    for row, point in enumerate(chart.points):
        y, width = row * BAR_HEIGHT, round((CHART_WIDTH - LABEL_WIDTH - 110) * abs(point.number) / _highest(chart), 1)
        yield _text(shortened(point.label, 36), LABEL_WIDTH - 8, y + 15, "end")
        yield _element(
            "rect", x=LABEL_WIDTH, y=y + 2, width=width, height=18, class_="deciding" if point.deciding else "bar"
        )
        yield _text(_amount(point.number, chart), LABEL_WIDTH + width + 6, y + 15)


def _columns(chart: Chart) -> Iterator[str]:
    step = round(CHART_WIDTH / len(chart.points), 2)
    for place, point in enumerate(chart.points):
        height = round((COLUMNS_HEIGHT - 20) * abs(point.number) / _highest(chart))
        title = _element("title", escape(f"{point.label}: {_amount(point.number, chart)}"))
        yield _element(
            "rect", title, x=place * step, y=COLUMNS_HEIGHT - height, width=0.85 * step, height=height, class_="bar"
        )
    yield _text(f"Highest: {_amount(_highest(chart), chart)}", 0, 12)
    yield _text(chart.points[0].label, 0, COLUMNS_HEIGHT + 16)
    yield _text(chart.points[-1].label, CHART_WIDTH, COLUMNS_HEIGHT + 16, "end")


def _highest(chart: Chart) -> float:
    return max(abs(point.number) for point in chart.points) or 1


def _amount(number: float, chart: Chart) -> str:
    return f"{f'{number:,.2f}'.removesuffix('.00')} {chart.unit or ''}".strip()


def _text(words: str, x: float, y: float, anchor: str = "start") -> str:
    return _element("text", escape(words), x=x, y=y, text_anchor=anchor)


def _svg(box: tuple[float, float, float, float], label: str, parts: Iterable[str]) -> str:
    return _element("svg", "".join(parts), viewBox=" ".join(map(str, box)), width=box[2], role="img", aria_label=label)


def _element(tag: str, markup: str = "", /, **attributes: object) -> str:
    written = "".join(f' {name.strip("_").replace("_", "-")}="{escape(str(v))}"' for name, v in attributes.items())
    return f"<{tag}{written}>{markup}</{tag}>"

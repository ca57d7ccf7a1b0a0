"""An answer that was saved as HTML, as plain text that keeps its paragraphs, lists, tables, code and links."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

BLOCKS = {"p", "div", "pre", "blockquote", "ul", "ol", "dl", "table", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}

_LINES = {"li", "tr", "dt", "dd"}
_UNSHOWN = {"script", "style", "template", "iframe", "head", "-comment"}


class _Page:
    """Text being written. Line breaks are owed until there is something to put after them."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._breaks = 0
        self._after_bullet = False

    def add(self, text: str) -> None:
        if self._breaks and self.pieces:
            self.pieces[-1] = self.pieces[-1].rstrip()
            self.pieces.append("\n" * self._breaks)
        self.pieces.append(text)
        self._breaks, self._after_bullet = 0, False

    def flow(self, text: str) -> None:
        text = re.sub(r"[ \t\r\n]+", " ", text)
        if self._breaks or not self.pieces or self.pieces[-1].endswith((" ", "\n")):
            text = text.lstrip(" ")
        if text:
            self.add(text)

    def bullet(self, mark: str) -> None:
        self._after_bullet = False
        self.owe(1)
        self.add(mark)
        self._after_bullet = True

    def owe(self, breaks: int) -> None:
        if not self._after_bullet:
            self._breaks = max(self._breaks, breaks)


def html_text(html: str) -> str:
    page = _Page()
    # What is still to be written: nodes, text and numbers of line breaks. Nesting can be too deep for recursion.
    todo: list[LexborNode | str | int | tuple[str] | None] = [LexborHTMLParser(html).body]
    while todo:
        match todo.pop():
            case int(breaks):
                page.owe(breaks)
            case str(text):
                page.flow(text)
            case (mark,):
                page.bullet(mark)
            case LexborNode(tag="pre") as node:
                page.owe(2)
                page.add(node.text().strip("\n"))
                page.owe(2)
            case LexborNode(tag="br"):
                page.add("\n")
            case LexborNode() as node if node.tag not in _UNSHOWN:
                todo += reversed(_steps(node))
    return "".join(page.pieces).strip()


def _steps(node: LexborNode) -> list[LexborNode | str | int | tuple[str]]:
    if node.is_text_node:
        return [node.text()]
    inside: list[LexborNode | str | int | tuple[str]] = []
    items = cells = 0
    for child in node.iter(include_text=True):
        if child.tag == "li":
            items += 1
            inside.append((f"{items}. " if node.tag == "ol" else "- ",))
        elif child.tag in ("td", "th"):
            inside += [" | "] if cells else []
            cells += 1
        inside.append(child)
    address = node.attributes.get("href") or ""
    if address.startswith("http") and address != node.text().strip():
        inside.append(f" ({address})")
    breaks = 2 if node.tag in BLOCKS else 1 if node.tag in _LINES else 0
    return [0 if node.tag == "li" else breaks, *inside, breaks]

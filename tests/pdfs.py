"""Draws small PDFs, object by object, so that a test can have any kind of page."""

import zlib
from dataclasses import dataclass

from PIL import Image

SIZE = 400, 500
VISIBLE, INVISIBLE = 0, 3
_FONTS = {
    "plain": "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    # It draws its letters under names that say nothing, as a badly embedded font does.
    "garbled": "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[48"
    + "".join(f"/g{code}" for code in range(48, 123))
    + "]>>>>",
    "greek": "<</Type/Font/Subtype/Type1/BaseFont/Symbol>>",
}


def words(*lines, mode=VISIBLE, font="plain", top=460, left=30):
    """Drawing commands for lines of text. What follows a tab stands in a second column."""
    return "".join(
        f"BT /{font} 11 Tf {mode} Tr {left + 250 * column} {top - 16 * row} Td <{cell.encode('cp1252').hex()}> Tj ET\n"
        for row, line in enumerate(lines)
        for column, cell in enumerate(line.split("\t"))
    )


@dataclass
class Page:
    over: str = ""
    picture: Image.Image | None = None
    """It fills the page, whose size is then the picture's."""
    under: str = ""
    rotate: int = 0
    more: str = ""


def pdf(*pages, trailer="", catalog=""):
    """Each page is a `Page`, or the commands of `words`."""
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(), b""]

    def add(entries, stream=None):
        body = f"<<{entries}" + (">>" if stream is None else f"/Length {len(stream)}>>stream\n")
        objects.append(body.encode() + (b"" if stream is None else stream + b"\nendstream"))
        return f"{len(objects)} 0 R"

    kids = []
    for page in (Page(one) if isinstance(one, str) else one for one in pages):
        (width, height), drawn = page.picture.size if page.picture else SIZE, ""
        resources = "/Font<<" + "".join(f"/{name}{font}" for name, font in _FONTS.items()) + ">>"
        if page.picture:
            kind = "/Subtype/Image/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/FlateDecode"
            scan = add(f"{kind}/Width {width}/Height {height}", zlib.compress(page.picture.convert("RGB").tobytes()))
            resources, drawn = f"{resources}/XObject<</scan {scan}>>", f"q {width} 0 0 {height} 0 0 cm /scan Do Q\n"
        contents = add("", (page.under + drawn + page.over).encode())
        layout = f"/MediaBox[0 0 {width} {height}]/Rotate {page.rotate}{page.more}"
        kids.append(add(f"/Type/Page/Parent 2 0 R{layout}/Resources<<{resources}>>/Contents {contents}"))
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>".encode()
    data, places = b"%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        places += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"xref\n0 {size}\n0000000000 65535 f \n{places}trailer<</Size {size}/Root 1 0 R{trailer}>>\n"
    return data + f"{end}startxref\n{len(data)}\n%%EOF".encode()


def locked():
    """No password opens it, and so not the empty one."""
    keys = f"/O<{'ab' * 32}>/U<{'cd' * 32}>"
    return pdf(words("Secret"), trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<00><00>]")


HOTEL = (
    words("Harbour View Hotel", "Invoice no: 70214", "Date: 2026-03-14", "Room\t$180.00", "Room\t$180.00"),
    words("Breakfast\t$15.00", "Subtotal\t$375.00", "Tax\t$37.50", "Total\t$412.50"),
)

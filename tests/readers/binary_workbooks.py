"""The smallest XLS and XLSB files. A sheet maps (row, column), from 0, to a text or a run of whole numbers.

A merged cell is (top, bottom, left, right), and is put on every sheet.
"""

from itertools import groupby
from struct import pack

from tests.readers.samples import zipped


def _rk(number):
    return pack("<I", number << 2 | 2)


def xls(merged=(), **sheets):
    def record(kind, content=b""):
        return pack("<HH", kind, len(content)) + content

    def cell(row, column, value):
        if isinstance(value, str):
            return record(0x204, pack("<4HB", row, column, 0, len(value), 1) + value.encode("utf-16-le"))
        run = b"".join(bytes(2) + _rk(number) for number in value)
        return record(0xBD, pack("<HH", row, column) + run + pack("<H", column + len(value) - 1))

    def part(kind, records):
        return record(0x809, pack("<HH12x", 0x600, kind)) + b"".join(records) + record(0x0A)

    def book(starts):
        listed = zip(starts, sheets, strict=True)
        return part(5, [record(0x85, pack("<IHBB", at, 0, len(name), 0) + name.encode()) for at, name in listed])

    merges = [record(0xE5, pack("<5H", 1, *one)) for one in merged]
    parts = [part(16, [*(cell(*at, value) for at, value in cells.items()), *merges]) for cells in sheets.values()]
    first = len(book([0] * len(parts)))
    return _container(book([first + sum(map(len, parts[:place])) for place in range(len(parts))]) + b"".join(parts))


def _container(stream):
    """A header, a sector each for the table of sectors and the directory, and eight for the stream."""

    def entry(name, kind, child, start, size):
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, -1, child, start, size)
        return pack("<64sHBBiii36xiQ", *fields)

    fields = (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    header, table = pack("<8s16x5H10x9i", *fields), pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + pack("512s4096s", directory, stream)


def xlsb(merged=(), **sheets):
    def record(kind, content=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(content)]) + content

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    def sheet(cells):
        records = [record(129), record(148, bytes(16)), record(145)]
        for row, filled in groupby(cells.items(), lambda cell: cell[0][0]):
            records.append(record(0, pack("<I13x", row)))
            for (_, column), value in filled:
                if isinstance(value, str):
                    records.append(record(6, pack("<I4x", column) + text(value)))
                else:  # After the first come short cells, which name no column.
                    records.append(record(2, pack("<I4x", column) + _rk(value[0])))
                    records += [record(13, bytes(4) + _rk(number)) for number in value[1:]]
        merges = [record(177, pack("<I", len(merged))), *(record(176, pack("<4I", *one)) for one in merged)]
        return b"".join([*records, record(146), *merges, record(178), record(130)])

    # Numbered backwards, since an entry's name tells nothing of a sheet's position.
    numbered = list(zip(range(len(sheets), 0, -1), sheets, strict=True))
    listed = b"".join(record(156, pack("<II", 0, n) + text(f"rId{n}") + text(name)) for n, name in numbered)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{kind}/worksheet" Target="worksheets/sheet{n}.bin"/>' for n, _ in numbered
    )
    book = f'<Relationship Id="rId1" Type="{kind}/officeDocument" Target="xl/workbook.bin"/>'
    entries = {
        "_rels/.rels": f"<Relationships>{book}</Relationships>",
        "xl/workbook.bin": record(131) + record(143) + listed + record(144) + record(157, bytes(26)) + record(132),
        "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
    }
    return zipped(entries | {f"xl/worksheets/sheet{n}.bin": sheet(sheets[name]) for n, name in numbered})

import io
from datetime import date, datetime, time

import pytest
from openpyxl import Workbook, load_workbook
from python_calamine import CalamineWorkbook

from memory_core.ingest.preview import preview_files
from memory_core.readers import ReadOptions, limits
from tests.readers.binary_workbooks import xls, xlsb
from tests.readers.samples import read_all, read_one, write, zipped


def workbook(merged=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


SUMMARY = [["Quarterly helpdesk report"], ["Open tickets", 2], ["Closed tickets", 9]]
MARCH = [
    ["Helpdesk, March"],
    [],
    ["Ticket", "Sent at", "Author", "Message"],
    [501, datetime(2025, 3, 4, 9, 15), "NA", "None"],
    [501, datetime(2025, 3, 4, 9, 16, 30), "Bo", 48213],
    ["Total", None, None, 2],
]
APRIL = [["Date", "Time", "From", "Text"], [date(2025, 4, 1), time(0, 5), "Ada", 0.1 + 0.2]]
BOOK = workbook(Summary=SUMMARY, March=MARCH, Blank=[], April=APRIL)
CREW = {
    (2, 1): "Speaker", (2, 3): "Text", (2, 4): "Seats", (2, 5): "Oars", (2, 7): "Boat",
    (3, 1): "Ada", (3, 3): "one", (3, 4): (2, 4), (3, 7): "Tern",
    (4, 3): "two", (4, 4): (1, 2),
}  # fmt: skip
DAMAGE_SAMPLES = {"xlsx": workbook(March=MARCH), "xls": xls(Crew=CREW | {(60000, 200): "x"})}


def test_every_sheet_that_holds_a_chat_is_read(tmp_path):
    result = read_one(tmp_path / "report", BOOK)
    assert [(m.conversation_title, m.line, m.speaker, m.text) for m in result.messages] == [
        ("501", 4, "NA", "None"),
        ("501", 5, "Bo", "48213"),
        ("April", 2, "Ada", "0.3"),
    ]
    assert result.times == ["2025-03-04T09:15:00", "2025-03-04T09:16:30", "2025-04-01T00:05:00"]
    assert [skipped.where for skipped in result.skipped] == ["sheet Summary", "sheet March, row 6"]
    assert (result.format, result.account.sheets) == ("xlsx", ["Summary", "March", "Blank", "April"])
    assert result.account.headings == MARCH[2]


def test_the_user_can_choose_a_sheet(tmp_path):
    assert read_one(tmp_path / "a.xlsx", BOOK, sheet="april").texts == ["0.3"]
    assert read_one(tmp_path / "a.xlsx", BOOK, sheet="Summary").texts == ["Open tickets", "Closed tickets"]
    assert "Choose one of: Summary, March, Blank, April." in read_one(tmp_path / "a.xlsx", BOOK, sheet="May").error


def test_a_named_column_is_read_from_the_sheets_that_have_it(tmp_path):
    assert read_one(tmp_path / "a.xlsx", BOOK, columns={"text": "Author"}).texts == ["NA", "Bo"]
    result = read_one(tmp_path / "a.xlsx", BOOK, columns={"text": "Body"})
    assert ("no column 'Body'" in result.error, result.account.headings) == (True, MARCH[2])


def test_merged_cells_count_for_each_row_but_a_message_is_said_once(tmp_path):
    rows = [[], [None, "Speaker", "Text"], [None, "Ada", "one"], [None, None, "two"], [], [None, None, "three"]]
    result = read_one(tmp_path / "a.xlsx", workbook(["B3:B5", "C4:C5"], Chat=rows))
    assert [(m.speaker, m.text) for m in result.messages] == [("Ada", "one"), ("Ada", "two"), (None, "three")]


def test_a_workbook_in_a_zip(tmp_path):
    [result] = read_all(write(tmp_path / "a.zip", zipped({"docProps/a.xlsx": workbook(April=APRIL)})))
    assert (result.path, result.texts) == ("a.zip/docProps/a.xlsx", ["0.3"])


def test_open_document(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("Message", "Seeds came"))
    entries = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<document><table:table table:name="A">{rows}</table:table></document>',
    }
    assert read_one(tmp_path / "a", zipped(entries, compression=0)).texts == ["Seeds came"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BOOK[:-40], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (workbook(Blank=[]), "no messages"),
        (workbook(Prices=[["sku", "price"], ["A7", 3.5]]), "--column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_workbook_names_its_cause(tmp_path, content, cause):
    assert cause in read_one(tmp_path / "a.xlsx", content).error


@pytest.mark.parametrize("stray", ["Z1048576", "XFD20000"])
def test_a_stray_cell_does_not_make_a_sheet_large(tmp_path, monkeypatch, stray):
    monkeypatch.delattr(CalamineWorkbook, "get_sheet_by_name")
    book = load_workbook(io.BytesIO(workbook(April=APRIL)))
    book.active[stray] = "x"
    book.save(tmp_path / "a.xlsx")
    [result] = read_all(tmp_path / "a.xlsx")
    assert (result.texts, result.times, result.error) == (["0.3"], ["2025-04-01T00:05:00"], None)
    assert [one.where for one in result.skipped] == [f"sheet April, row {stray.lstrip('XFDZ')}"]


@pytest.mark.parametrize(("saved", "corner"), [(xls, (65535, 255)), (xlsb, (1048575, 16383)), (xlsb, (3000, 9000))])
def test_a_stray_cell_does_not_make_a_binary_sheet_large(tmp_path, monkeypatch, saved, corner):
    spans, load = [], CalamineWorkbook.get_sheet_by_name

    def measured(book, name, **options):
        sheet = load(book, name, **options)
        spans.append(sheet.height * sheet.width)
        return sheet

    monkeypatch.setattr(CalamineWorkbook, "get_sheet_by_name", measured)
    notes = {(0, 0): "Notes"}
    result = read_one(tmp_path / "a.xls", saved([(3, 4, 1, 1)], Notes=notes, Crew=CREW | {corner: "x"}))
    assert [(m.line, m.speaker, m.text, m.fields) for m in result.messages] == [
        (4, "Ada", "one", {"Seats": "2", "Oars": "4", "Boat": "Tern"}),
        (5, "Ada", "two", {"Seats": "1", "Oars": "2"}),
    ]
    assert f"sheet Crew, row {corner[0] + 1}" in [one.where for one in result.skipped]
    assert max(spans) == 4 * 6


def test_a_stray_cell_does_not_make_an_opendocument_sheet_large(tmp_path):
    def row(text, blanks=0):
        before = f'<table:table-cell table:number-columns-repeated="{blanks}"/>' if blanks else ""
        cell = f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        return f"<table:table-row>{before}{cell}</table:table-row>"

    gap = '<table:table-row table:number-rows-repeated="500000"><table:table-cell/></table:table-row>'
    rows = row("Message") + row("Seeds came") + gap + row("Sown") + gap + row("x", blanks=200) + gap
    entries = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<document><table:table table:name="A">{rows}</table:table></document>',
    }
    result = read_one(tmp_path / "a.ods", zipped(entries))  # It spans twice as many cells as can be loaded.
    assert (result.texts, [one.where for one in result.skipped]) == (["Seeds came", "Sown"], ["sheet A, row 1000004"])


def test_a_workbook_alone_is_loaded_once_for_its_preview(tmp_path, monkeypatch):
    opened, load = [], CalamineWorkbook.from_filelike
    monkeypatch.setattr(CalamineWorkbook, "from_filelike", lambda data: opened.append(data) or load(data))
    assert preview_files([write(tmp_path / "a.xlsx", workbook(April=APRIL))], ReadOptions()).new == 1
    assert len(opened) == 1


def test_a_streamed_workbook_reads_as_a_loaded_one(tmp_path, monkeypatch):
    rows = [[None, "Speaker", "Text", "Paid", "Due"], [None, "Ada", "one", True, date(2025, 4, 1)], [None, None, "two"]]
    books = [BOOK, workbook(["B2:B3"], Chat=rows)]
    loaded = [read_one(tmp_path / "a.xlsx", book).messages for book in books]
    monkeypatch.setattr(limits, "MAX_LOADED_CELLS", 0)
    monkeypatch.delattr(CalamineWorkbook, "get_sheet_by_name")
    assert [read_one(tmp_path / "a.xlsx", book).messages for book in books] == loaded


def test_a_workbook_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 50_000)
    content = workbook(Chat=[["text"], *([f"{n} " * 9000] for n in range(9))])
    assert "unpacks to more than" in read_one(tmp_path / "a.xlsx", content).error


def test_other_columns_are_kept_from_every_sheet_and_merged_cells_count_for_each_row(tmp_path):
    first = [["Plan", "Author", "Message", "Score"], ["Pro", "Ada", "Hello", 4.5], [None, "Bo", "Hi", None]]
    second = [["Paid", "Author", "Message", "Due"], [True, "Cy", "Bye", date(2025, 4, 1)]]
    result = read_one(tmp_path / "a.xlsx", workbook(merged=["A2:A3"], March=first, April=second))
    assert [message.fields for message in result.messages] == [
        {"Plan": "Pro", "Score": "4.5"},
        {"Plan": "Pro"},
        {"Paid": "TRUE", "Due": "2025-04-01"},
    ]

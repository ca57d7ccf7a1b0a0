import pytest

from tests.readers.samples import read_one

PHONE = """\
[LINE] Chat history in Allotment 12
Saved on: 11/20/2024, 18:00

Sun, 11/03/2024
12:10 AM\tInes Varga\t"Sowing plan

Sat, 11/09/2024
9:00\tbeans\trow 1
the ""early"" kind"
9:00 AM\t\tOlu joined the group.
12:30 PM\tOlu\t[Photo]
12:31 PM\tOlu unsent a message.
1:00 PM\tOlu\t☎ Call time 1:02:09
1:05 PM\tOlu\t"Soon" is what she said
1:06 PM\tInes Varga\t"The label says "sow thinly"
so I did"

Mon, 11/04/2024
8:00 PM\tOlu\tok
8:00 PM\tOlu\tok
"""
DESKTOP = """\
2024.05.19 Sunday
09:00 Ines Varga Who has the key?
09:01 Olu I do
09:02 Olu I think
Timetable:
07:30 Gates open
2024.06.01 Saturday
is the open day
09:03 Mei Lin Chua joined the group.
09:04 Mei Lin Chua Stickers
09:05 Ines Varga Missed call
2024.05.20 Monday
08:00 Ines Berg Photos
08:01 Mei Lin Chua see you
08:02 Tom Reed Morning all
08:03 佐藤 花 おはよう 皆さん
08:04 佐藤 花 画像
"""
DAMAGE_SAMPLES = {"line-phone": PHONE.encode(), "line-desktop": DESKTOP.encode()}


def said(result):
    return [(message.speaker, message.text) for message in result.messages]


def test_phone_export(tmp_path):
    result = read_one(tmp_path / "a.txt", PHONE)
    assert said(result) == [
        ("Ines Varga", 'Sowing plan\n\nSat, 11/09/2024\n9:00\tbeans\trow 1\nthe "early" kind'),
        ("Olu", "[Photo]"),
        ("Olu", '"Soon" is what she said'),
        ("Ines Varga", 'The label says "sow thinly"\nso I did'),
        ("Olu", "ok"),
        ("Olu", "ok"),
    ]
    assert result.times[:2] == ["2024-11-03T00:10:00", "2024-11-03T12:30:00"]
    assert result.times[-1] == "2024-11-04T20:00:00"
    assert [skipped.where for skipped in result.skipped] == ["line 10", "line 12", "line 13"]
    assert (result.format, result.messages[0].conversation_title, result.notes) == ("line", "Allotment 12", [])


@pytest.mark.parametrize(
    ("title", "day", "clock"),
    [
        ("[LINE] Inesとのトーク履歴", "2024/05/19(日)", "午後9:05"),
        ("[LINE] Inesのトーク履歴", "R6/05/19(日)", "21:05"),
        ("Inesとのトーク履歴", "2024.05.19 日曜日", "21:05"),
        ("[LINE] 與Ines的聊天記錄", "2024/05/19（日）", "下午09:05"),
        ("[LINE] 与Ines的聊天记录", "2024/5/19 周日", "21:05"),
        ("[LINE] Ines님과의 대화", "2024. 5. 19.(일)", "오후 9:05"),
        ("[LINE] ประวัติการแชทกับ Ines", "อา. 19/05/2567", "21:05"),
        ("[LINE] Riwayat obrolan dengan Ines", "Min, 19/05/2024", "21.05"),
        ("[LINE] Historial de chat con Ines", "dom., 19/05/2024", "9:05 p. m."),
        ("Chat history with Ines", "Sunday, May 19, 2024", "9:05PM"),
        ("[LINE] Chat history with Ines", "2024/05/19", "21:05"),
    ],
)
def test_languages(tmp_path, title, day, clock):
    result = read_one(tmp_path / "a.txt", f"{title}\n…: 2024/06/01 10:00\n\n{day}\n{clock}\tInes\thi\n")
    assert (said(result), result.times) == ([("Ines", "hi")], ["2024-05-19T21:05:00"])
    assert (result.messages[0].conversation_title, result.skipped) == ("Ines", [])


@pytest.mark.parametrize("export", [PHONE, DESKTOP])
def test_spaces_at_the_ends_of_lines_change_nothing(tmp_path, export):
    assert said(read_one(tmp_path / "a", export.replace("\n", " \r\n"))) == said(read_one(tmp_path / "a", export))


def test_an_open_quote_and_unquoted_lines_cost_no_message(tmp_path):
    content = (
        '2024/05/19(日)\n9:00\tA\t"well\n9:01\tB\tdue on\n2024/06/01\n9:02\tA\t"two\nlines"\n9:03\tB\t☎ 555 0100\n'
    )
    result = read_one(tmp_path / "a.txt", content)
    assert result.texts == ['"well', "due on\n2024/06/01", "two\nlines", "☎ 555 0100"]
    assert result.times[-1] == "2024-05-19T09:03:00"


def test_desktop_export(tmp_path):
    result = read_one(tmp_path / "[LINE]Ines Varga.txt", DESKTOP)
    assert said(result) == [
        ("Ines Varga", "Who has the key?"),
        ("Olu", "I do"),
        ("Olu", "I think\nTimetable:\n07:30 Gates open\n2024.06.01 Saturday\nis the open day"),
        ("Mei Lin Chua", "Stickers"),
        ("Ines Berg", "Photos"),
        ("Mei Lin Chua", "see you"),
        ("Tom Reed", "Morning all"),
        ("佐藤 花", "おはよう 皆さん"),
        ("佐藤 花", "画像"),
    ]
    assert result.times[3:5] == ["2024-05-19T09:04:00", "2024-05-20T08:00:00"]
    assert [skipped.where for skipped in result.skipped] == ["line 9", "line 11"]
    assert result.messages[0].conversation_title == "Ines Varga"
    assert "where a name ends" in result.notes[0].reason


def test_a_message_is_the_same_on_a_phone_and_a_computer_whatever_its_sender_is_called(tmp_path):
    phone = read_one(tmp_path / "a.txt", "2024/05/19(日)\n午後9:00\tMum\t[写真]\n午後9:01\tMum\tlook\n")
    desktop = read_one(tmp_path / "b.txt", "2024.05.19 Sunday\n21:00 Ines Photos\n21:01 Ines look\n")
    assert [m.identity for m in phone.messages] == [m.identity for m in desktop.messages]
    assert len({m.identity for m in phone.messages}) == 2


def test_a_chat_with_no_messages_is_an_error(tmp_path):
    result = read_one(tmp_path / "a.txt", "[LINE] Chat history with Ines\nSaved on: 11/20/2024, 18:00\n")
    assert (result.format, "no messages" in result.error) == ("line", True)


@pytest.mark.parametrize("text", ["2024-05-19\n09:00\tWelcome\n", "Diary\n2024.05.19 Sunday\n09:00 Woke up\n"])
def test_timetables_are_not_taken(tmp_path, text):
    assert read_one(tmp_path / "a.txt", text).format != "line"

import pytest

from tests.readers.samples import picture, read_all, read_one, write, zipped

ANDROID = """\
5/19/24, 8:00\u202fAM - Messages and calls are end-to-end encrypted.
5/19/24, 8:01\u202fAM - Ines changed the group name to "Crew: spring"
5/19/24, 12:02\u202fPM - Ines: Kit list
Oars: two

6/1/24 is race day
[19/05/2024, 07:00:00] Coach: pasted from elsewhere
5/19/24, 12:03\u202fPM - Olu "Stroke" Bello: IMG-20240519-WA0001.jpg (file attached)
the new hull
5/19/24, 12:04\u202fPM - Ines: VID-20240519-WA0002.mp4 (file attached)
5/19/24, 12:05\u202fPM - Ines: This message was deleted
5/20/24, 12:06\u202fAM - Ines: logo.png (the old one) <This message was edited>
5/20/24, 12:07\u202fAM - Ines: ok
5/20/24, 12:07\u202fAM - Ines: ok
"""
IOS = """\
[19.05.24, 08:00:00] Rowing crew: \u200eMessages and calls are end-to-end encrypted.
[19.05.24, 08:00:30] Ines: \u200eInes added Olu
\u200e[19.05.24, 08:01:00] ~\u202fOlu: new hull \u200e<Anhang: 00000003-PHOTO-2024-05-19.jpg>
\u200e[19.05.24, 08:02:00] \u202a+1\xa0555\xa00100\u202c: \u200eBild weggelassen
[19.05.24, 08:03:00] Ines: \u200eLocation: https://maps.example.invalid/?q=1,2
\u200e[19.05.24, 08:04:00] Ines: \u200e<attached: 00000004-crew.zip>
"""
DAMAGE_SAMPLES = {"android": ANDROID.encode(), "ios": IOS.encode()}


def chat(*stamps):
    return "".join(f"{stamp} - Ines: hello\n" for stamp in stamps)


def test_android_export(tmp_path):
    entries = {"WhatsApp Chat with Crew.txt": ANDROID, "IMG-20240519-WA0001.jpg": picture(format="JPEG")}
    result = read_one(tmp_path / "export.zip", zipped(entries | {"VID-20240519-WA0002.mp4": b"\0\0\0 ftypisom"}))
    assert [(m.speaker, m.text) for m in result.messages] == [
        ("Ines", "Kit list\nOars: two\n\n6/1/24 is race day\n[19/05/2024, 07:00:00] Coach: pasted from elsewhere"),
        ('Olu "Stroke" Bello', "the new hull"),
        ("Ines", "VID-20240519-WA0002.mp4 (file attached)"),
        ("Ines", "logo.png (the old one)"),
        ("Ines", "ok"),
        ("Ines", "ok"),
    ]
    assert (result.times[0], result.times[-1]) == ("2024-05-19T12:02:00", "2024-05-20T00:07:00")
    assert result.images == [("IMG-20240519-WA0001.jpg", picture(format="JPEG"))]
    assert [skipped.where for skipped in result.skipped] == ["line 1", "line 2", "line 11"]
    assert result.messages[0].conversation_title == "Crew"


def test_ios_export_whose_inner_zip_is_only_an_attachment(tmp_path):
    entries = {"_chat.txt": IOS, "00000004-crew.zip": zipped({"a.png": picture()})}
    result = read_one(tmp_path / "export.zip", zipped(entries))
    assert [(m.speaker, m.text) for m in result.messages] == [
        ("Olu", "new hull"),
        ("+1 555 0100", "Bild weggelassen"),
        ("Ines", "Location: https://maps.example.invalid/?q=1,2"),
        ("Ines", "<attached: 00000004-crew.zip>"),
    ]
    assert result.images == [("00000003-PHOTO-2024-05-19.jpg", None)]
    assert (result.messages[0].conversation_title, len(result.skipped)) == ("Rowing crew", 2)


def test_attachments_are_matched_by_file_name_in_any_language(tmp_path):
    text = write(tmp_path / "chat.txt", "19.5.2024 klo 8.01 - Ines: vene.png (tiedosto liitetty)\n")
    [result] = read_all(text, write(tmp_path / "vene.png", picture()))
    assert (result.images, result.times) == ([("vene.png", picture())], ["2024-05-19T08:01:00"])


@pytest.mark.parametrize(
    "stamp",
    [
        "19/05/2024 21:05",
        "19-05-24, 9:05\xa0p.\xa0m.",
        "2024-05-19, 9:05 p.m.",
        "2024/5/19 晚上9:05",
        "2024/05/19 午後9:05",
        "2024. 5. 19. 오후 9:05",
        "19.05.24, 9:05 abends",
        "19/5/24, 9:05 de la noche",
        "19.05.24\u202fг., 21:05",
        "21:05 19/05/2024",
        "19/5/67 21:05 น.",
        "๑๙/๕/๒๕๖๗ ๒๑:๐๕",
        "১৯/৫/২৪, ৯:০৫ PM",
        "۱۴۰۳/۲/۳۰،\u200f ۲۱:۰۵",
        "١٩\u200f/٥\u200f/٢٠٢٤، ٩:٠٥ م",
    ],
)
def test_locales(tmp_path, stamp):
    result = read_one(tmp_path / "chat.txt", f"{chat(stamp)}{chat(stamp)}")
    assert (result.format, result.times) == ("whatsapp", ["2024-05-19T21:05:00"] * 2)


@pytest.mark.parametrize(
    ("dates", "order", "first", "unsure"),
    [
        (["3/4/24", "5/4/24", "19/4/24"], "dmy", "2024-04-03", False),
        (["3/4/24", "3/19/24"], "mdy", "2024-03-04", False),
        (["3/11/24", "4/2/24"], "mdy", "2024-03-11", True),
        (["3/4/24", "3/5/24", "3/6/24"], "mdy", "2024-03-04", True),
        (["24/03/04", "24/03/05", "24/03/19"], "ymd", "2024-03-04", False),
    ],
)
def test_date_order_is_decided_once_per_file(tmp_path, dates, order, first, unsure):
    result = read_one(tmp_path / "chat.txt", chat(*(f"{date}, 10:00" for date in dates)))
    assert (result.guesses["date_order"], result.times[0][:10]) == (order, first)
    assert any("--date-order" in note.reason for note in result.notes) == unsure


def test_the_user_can_set_the_date_order_unless_the_file_contradicts_it(tmp_path):
    path = tmp_path / "chat.txt"
    assert read_one(path, chat("3/4/24, 10:00"), date_order="mdy").times == ["2024-03-04T10:00:00"]
    assert "19/4/24" in read_one(path, chat("3/4/24, 10:00", "19/4/24, 10:00"), date_order="mdy").error


def test_the_key_survives_a_longer_export_that_settles_the_date_order(tmp_path):
    def key(name, content):
        return read_one(tmp_path / name, content).messages[0].conversation_key

    assert key("a.txt", chat("3/4/24, 10:00")) == key("b.txt", chat("3/4/24, 10:00", "3/19/24, 10:00"))
    assert key("a.txt", chat("3/4/24, 10:00")) != key("a.txt", chat("3/4/24, 10:01"))
    opening = "3/4/24, 10:00 - Ines: "
    assert key("a.txt", opening + "<Media omitted>") == key("b.txt", opening + "a.jpg (file attached)")


def test_notices_alone_are_an_error(tmp_path):
    assert "no messages" in read_one(tmp_path / "chat.txt", "3/4/24, 10:00 - Ines left\n").error


def message(tmp_path, style, body):
    return read_one(tmp_path / "chat.txt", style.format(body)).messages[0]


ON_ANDROID, ON_IOS = "19/5/24, 10:00 - Ines: {}", "[19/5/24, 10:00:07] Mum: {}"
MEDIA_ON_IOS = "\u200e" + ON_IOS


@pytest.mark.parametrize(
    "wordings",
    [
        [
            (ON_ANDROID, "<Media omitted>"),
            (ON_ANDROID, "<Без медиафайлов>"),
            (ON_ANDROID, "IMG-20240519-WA0001.jpg (फ़ाइल अटैच की गई)"),
            (ON_ANDROID, "plan.pdf (file attached)\nplan.pdf"),
            (ON_IOS, "image omitted"),
            (MEDIA_ON_IOS, "\u200e画像は含まれていません"),
            (MEDIA_ON_IOS, "\u200e<attached: 00000001-VIDEO-2024-05-19.mp4>"),
        ],
        [
            (ON_ANDROID, "<Medien ausgeschlossen>\nthe hull"),
            (ON_ANDROID, "<Media omitted>\nthe hull <This message was edited>"),
            (ON_ANDROID, "IMG-20240519-WA0001.jpg (file attached)\nthe hull"),
            (MEDIA_ON_IOS, "the hull \u200eBild weggelassen"),
            (MEDIA_ON_IOS, "the hull \u200eimage omitted \u200e<This message was edited>"),
            (MEDIA_ON_IOS, "the hull \u200e<attached: 00000001-PHOTO.jpg> \u200e<Viestiä muokattiin>"),
        ],
        [
            (MEDIA_ON_IOS, "plan.pdf • \u200e3 pages \u200edocument omitted"),
            (MEDIA_ON_IOS, "plan.pdf • \u200e3 pages \u200e<attached: 00000002-plan.pdf>"),
        ],
        [
            (ON_ANDROID, "the hull"),
            (ON_ANDROID, "the hull <Сообщение изменено>"),
            (ON_ANDROID, "the hull <Viestiä muokattiin>"),
            (ON_IOS, "the hull \u200e<This message was edited>"),
        ],
        [(ON_ANDROID, "ask @\u2068Olu\u2069 first"), (ON_ANDROID, "ask @\u2068Coach\u2069 first")],
    ],
)
def test_a_message_has_one_identity_however_the_export_words_it(tmp_path, wordings):
    assert len({message(tmp_path, *wording).identity for wording in wordings}) == 1


def test_other_words_are_another_message(tmp_path):
    bodies = ["<Media omitted>", "<Media omitted>\nthe hull", "<Media omitted>\nthe oars", "the hull", "<3"]
    assert len({message(tmp_path, ON_ANDROID, body).identity for body in bodies}) == len(bodies)


@pytest.mark.parametrize(
    ("style", "body"),
    [
        (ON_ANDROID, "Данное сообщение удалено"),
        (ON_ANDROID, "Bu mesaj silindi"),
        (ON_ANDROID, "此訊息已刪除。"),
        (ON_ANDROID, "\u200fتم حذف هذه الرسالة"),
        (ON_ANDROID, "Verpasster Sprachanruf"),
        (ON_IOS, "\u200eOlu lisäsi sinut"),
        (ON_IOS, "Messages and calls are end-to-end encrypted. No one else can read them."),
        (MEDIA_ON_IOS, "\u200eMissed voice call, \u200eTap to call back"),
    ],
)
def test_notices_in_other_languages(tmp_path, style, body):
    result = read_one(tmp_path / "chat.txt", f"{style.format(body)}\n{style.format('hello').lstrip(chr(0x200E))}")
    assert (result.texts, len(result.skipped)) == (["hello"], 1)


@pytest.mark.parametrize("name", ["Чат WhatsApp с Crew", "Crew ile WhatsApp Sohbeti (2)", "与Crew的 WhatsApp 聊天"])
def test_titles(tmp_path, name):
    assert read_one(tmp_path / f"{name}.txt", chat("19/5/24, 10:00")).messages[0].conversation_title == "Crew"

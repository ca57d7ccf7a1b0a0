from tests.readers.samples import picture, read_all, read_one, write, zipped


def div(classes, inside):
    return f'<div class="{classes}">\n{inside}\n   </div>\n'


def sent(number, inside, sender=None, zone=" UTC+01:00"):
    date = f'<div class="pull_right date details" title="04.03.2025 12:06:{number:02}{zone}">12:06</div>'
    body = div("body", date + (div("from_name", sender) if sender else "") + inside)
    return f'<div class="message default clearfix{"" if sender else " joined"}" id="message{number}">{body}</div>\n'


def service(number, text):
    return f'<div class="message service" id="message{number}">{div("body details", text)}</div>\n'


def card(kind, title, status=""):
    body = div("body", div("title bold", title) + div("status details", status))
    return div("media_wrap clearfix", div(f"media clearfix pull_left media_{kind}", body))


def page(*messages):
    header = div("page_header", div("content", div("text bold", "Bee keepers")))
    history = div("page_body chat_page", div("history", "".join(messages)))
    return f"<!DOCTYPE html>\n<html><body>{div('page_wrap', header + history)}</body></html>\n"


def forwarded(inside, author=None):
    name = div("from_name", f'{author} <span class="date details" title="01.01.2020 00:00:00">01.01.2020</span>')
    return div("forwarded body", (name if author else "") + inside)


PAGE = page(
    service(-1, "4 March 2025"),
    service(1, "Noor invited Wim"),
    sent(2, div("text", 'Hive <strong>3</strong> &amp; 4<br><a href="https://a.org/x">plan</a>'), "Noor"),
    sent(3, forwarded(div("text", "Swarms ahead"), "Bee news")),
    sent(4, forwarded(div("text", "Be ready"))),
    sent(5, div("reply_to details", '<a href="#go_to_message2">this</a>') + div("text", "Yes"), "Wim via @gif"),
    sent(6, card("call", "Noor", "Outgoing")),
)
DAMAGE_SAMPLES = {"telegram html": PAGE.encode()}


def test_a_page(tmp_path):
    result = read_one(tmp_path / "saved.htm", PAGE)
    assert [(m.source_id, m.speaker, m.text, m.reply_to) for m in result.messages] == [
        ("2", "Noor", "Hive 3 & 4\nplan\nhttps://a.org/x", None),
        ("3", "Noor", "Forwarded from Bee news:\nSwarms ahead", None),
        ("4", "Noor", "Forwarded from Bee news:\nBe ready", None),
        ("5", "Wim", "Yes", "2"),
    ]
    assert (result.format, result.messages[0].conversation_title) == ("telegram-html", "Bee keepers")
    assert result.times[1] == "2025-03-04T12:06:03+01:00"
    assert 'id="message2"' in PAGE.split("\n")[result.messages[0].line - 1]
    assert [s.reason for s in result.skipped] == ["Notice: Noor invited Wim", "Notice: Call: Noor Outgoing"]


def test_pages_are_one_chat_in_the_order_of_their_numbers(tmp_path):
    for number, name in [(1, "messages"), (2, "messages2"), (10, "messages10")]:
        write(tmp_path / f"{name}.html", page(sent(number, div("text", name), "Noor", zone="")))
    [result] = read_all(tmp_path)
    assert result.texts == ["messages", "messages2", "messages10"]
    assert result.times[0] == "2025-03-04T12:06:01"
    assert len({message.conversation_key for message in result.messages}) == 1


def test_a_whole_account_with_its_media_and_furniture(tmp_path):
    photos = "../../chats/chat_01/photos"
    photo = f'<a class="photo_wrap" href="{photos}/a.jpg"><img class="photo" src="{photos}/a_thumb.jpg"/></a>'
    poll = div("media_poll", div("question bold", "Move it?") + div("answer", '- Yes <span class="details">1</span>'))
    files = {
        "chats/chat_01/messages.html": page(
            sent(1, div("media_wrap clearfix", photo), "Noor"),
            sent(2, card("photo", "Photo", "800×600")),
            sent(3, card("photo", "Sticker", "🐝, 20 KB")),
            sent(4, card("file", "minutes.pdf")),
            sent(5, card("voice_message", "Voice message")),
            sent(6, div("media_wrap clearfix", poll)),
            sent(7, card("location", "Location", "52.1, 5.2")),
        ),
        "chats/chat_02/messages.html": page(service(1, "Wim joined Telegram")),
        **dict.fromkeys(["export_results.html", "lists/chats.html", "css/style.css", "js/script.js"], "Name: text"),
        **dict.fromkeys(
            ["images/back.png", "chats/chat_01/photos/a.jpg", "chats/chat_01/photos/a_thumb.jpg"], picture()
        ),
    }
    result = read_one(tmp_path / "export.zip", zipped(files))
    assert (result.error, result.images) == (None, [("a.jpg", picture()), ("photo", None)])
    assert result.texts[2:] == [
        *("<sticker: 🐝>", "<attached: minutes.pdf>", "<voice message>", "<poll: Move it?>\n- Yes"),
        "<Location 52.1, 5.2>",
    ]


def test_a_page_that_is_cut_short_gives_its_whole_messages_and_an_error(tmp_path):
    result = read_one(tmp_path / "messages.html", PAGE[: PAGE.index("ahead")])
    assert [message.source_id for message in result.messages] == ["2"]
    assert "cut short" in result.error

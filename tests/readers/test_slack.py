import json

import pytest

from tests.readers.samples import picture, read_all, read_one, write, zipped

USERS = [{"id": "U1", "name": "ilse", "profile": {"real_name": "Ilse Brandt"}}, {"id": "U2", "name": "tomo"}]
LINK = "https://files.slack.com/files-pri/T1-F1/kiln.png?t=xoxe-1234-abcd"


def post(second, text="", user="U1", **fields):
    return {"type": "message", "ts": f"{1741000000 + second}.000100", "user": user, "text": text, **fields}


def export(days, channels=(("C1", "kiln"),), **other):
    files = {"users.json": USERS, "channels.json": [{"id": key, "name": name} for key, name in channels]}
    files |= days | {f"{name}.json": content for name, content in other.items()}
    return {name: json.dumps(content) if isinstance(content, list) else content for name, content in files.items()}


def read_day(tmp_path, *records):
    return read_one(tmp_path / "export.zip", zipped(export({"kiln/2025-03-03.json": list(records)})))


SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "Cone 6"}, "fields": [{"text": "1222 °C"}]}
RICH = {
    "type": "rich_text",
    "elements": [
        {
            "type": "rich_text_section",
            "elements": [{"type": "user", "user_id": "U2"}, {"type": "text", "text": " a <b> "}],
        }
    ],
}
DAY = [
    post(0, "Firing at <https://example.org|six> <@U2>", files=[{"id": "F1", "name": "kiln.png"}]),
    post(1, blocks=[SECTION, RICH], attachments=[{"fields": [{"title": "a", "value": "b"}]}], thread_ts="1.0"),
    post(2, "joined", subtype="channel_join", user_profile={"real_name": "Ilse"}),
]
DAMAGE_DOCUMENTS = {"slack": DAY}
DAMAGE_SAMPLES = {"slack": json.dumps(DAY).encode()}


@pytest.mark.parametrize("packed", [True, False])
def test_a_channel_is_one_reading_and_its_threads_cross_days(tmp_path, packed):
    start = post(0, "Who has the key?", thread_ts="1741000000.000100")
    days = {
        "kiln/2025-03-03.json": [post(60, "Second"), start],
        "kiln/2025-03-04.json": [post(86400, "I do", "U2", thread_ts=start["ts"])],
        "kiln/2025-03-05.json": [],
        "kiln/canvas_in_the_conversation.json": [post(5, "A canvas")],
        "D7/2025-03-03.json": [post(9, "Between us")],
    }
    files = export(days, dms=[{"id": "D7", "members": ["U1", "U2"]}], integration_logs=[], canvases=[])
    for name, content in files.items():
        write(tmp_path / "export" / name, content)
    direct, channel = read_all(write(tmp_path / "export.zip", zipped(files)) if packed else tmp_path / "export")
    assert (direct.error, channel.error, channel.format) == (None, None, "slack")
    assert direct.messages[0].conversation_title == "Ilse Brandt, tomo"
    assert [(m.speaker, m.text, m.reply_to) for m in channel.messages] == [
        ("Ilse Brandt", "Who has the key?", None),
        ("Ilse Brandt", "Second", None),
        ("tomo", "I do", channel.messages[0].source_id),
    ]
    assert channel.times[0] == "2025-03-03T11:06:40.000100+00:00"
    assert [skipped.where for skipped in channel.skipped] == ["kiln/canvas_in_the_conversation.json"]


def test_a_damaged_day_costs_only_its_own_rest(tmp_path):
    days = {
        "kiln/2025-03-02.json": "\0\1 nonsense",
        "kiln/2025-03-03.json": json.dumps([post(0, "kept"), post(1, "cut off")])[:-9],
        "kiln/2025-03-04.json": [{}, post(86400, "next day")],
    }
    result = read_one(tmp_path / "export.zip", zipped(export(days)))
    assert (result.texts, result.error) == (["kept", "next day"], None)
    assert [skipped.where for skipped in result.skipped] == [
        "kiln/2025-03-04.json, record 1",
        "kiln/2025-03-02.json",
        "kiln/2025-03-03.json",
    ]


def test_channels_of_nothing_but_joins_are_no_error(tmp_path):
    join = [post(0, "<@U1> has joined the channel", subtype="channel_join")]
    days = {f"{name}/2025-03-03.json": join for name in "ace"} | {f"{n}/2025-03-03.json": [post(1, n)] for n in "bd"}
    results = read_all(write(tmp_path / "export.zip", zipped(export(days, [(f"C{n}", n) for n in "abcde"]))))
    assert [(r.error, r.messages[0].conversation_title, len(r.skipped)) for r in results] == [
        (None, "b", 2),
        (None, "d", 1),
    ]
    assert results[0].skipped[0].reason == "Notice: @Ilse Brandt has joined the channel"
    assert "holds no messages" in read_day(tmp_path, *join).error


def test_a_channel_is_known_by_its_id_and_a_message_by_what_lasts(tmp_path):
    def only_message(key, name, token):
        days = {f"{name}/2025-03-03.json": [post(0, f"<#{key}|{name}> <{LINK}{token}>")]}
        return read_one(tmp_path / "export.zip", zipped(export(days, [(key, name)]))).messages[0]

    old, renamed, other = only_message("C1", "kiln", 1), only_message("C1", "oven", 2), only_message("C9", "kiln", 1)
    assert (old.conversation_key, old.identity) == (renamed.conversation_key, renamed.identity)
    assert old.conversation_key != other.conversation_key


def test_markup_reads_as_people_saw_it(tmp_path):
    text = "<@U2> <#C1> <!here> <!subteam^S1|@glaze> <https://a.org/?a&amp;b|rota> <http://b.org|b.org> &lt;@U1&gt;"
    assert read_day(tmp_path, post(0, text)).texts == ["@tomo #kiln @here @glaze rota (https://a.org/?a&b) b.org <@U1>"]


def test_what_bots_put_in_blocks_and_attachments_is_read_once(tmp_path):
    bot = {"user": None, "subtype": "bot_message", "bot_id": "B1"}
    result = read_day(
        tmp_path,
        post(0, "Cone 6", blocks=[SECTION], username="Thermo", **bot),
        post(1, attachments=[{"title": "Done", "fallback": "x", "fields": [{"title": "Hours", "value": 9}]}], **bot),
        post(2, blocks=[RICH]),
        post(3, "<@U2> a", "U8", blocks=[RICH], user_profile={"real_name": "A Guest"}),
        post(4, "<https://a.org>", "U8", attachments=[{"from_url": "https://a.org", "title": "A site"}]),
    )
    assert [(m.speaker, m.text) for m in result.messages] == [
        ("Thermo", "Cone 6\n1222 °C"),
        ("B1", "Done\nHours: 9"),
        ("Ilse Brandt", "@tomo a <b>"),
        ("A Guest", "@tomo a"),
        ("A Guest", "https://a.org"),
    ]
    assert "Link previews left out: 1." in [note.reason for note in result.notes]


def test_files_are_named_or_attached_and_the_token_is_never_shown(tmp_path):
    files = [{"id": key, "name": name, "url_private": LINK} for key, name in [("F1", "a.png"), ("F2", "b.png")]]
    day = [
        post(0, files=files),
        post(1, f"see <{LINK}>", files=[{"name": "rota.pdf"}, {"id": "F4", "mode": "hidden_by_limit"}]),
        post(2, f"<{LINK}>", subtype="pinned_item"),
    ]
    result = read_one(
        tmp_path / "e.zip", zipped(export({"kiln/2025-03-03.json": day, "__uploads/F1/a.png": picture()}))
    )
    assert result.images == [("a.png", picture()), ("b.png", None)]
    assert result.texts[1].split("\n")[1:] == ["<attached: rota.pdf>", "<file no longer available>"]
    assert "xoxe" not in repr(result)


@pytest.mark.parametrize(
    "document",
    [
        [{"user": "U1", "type": "message", "text": "é" * 20_000, "ts": "1741000000.000100"}],
        [None, post(0, "hi")],
        {"ok": True, "messages": [post(0, "hi")]},
    ],
)
def test_a_lone_day_under_any_name(tmp_path, document):
    result = read_one(tmp_path / "saved.txt", json.dumps(document))
    assert (result.format, [m.speaker for m in result.messages]) == ("slack", ["U1"])


def test_other_json_is_left_alone_though_it_quotes_slack_or_is_named_for_a_day(tmp_path):
    write(tmp_path / "2025-03-03.json", json.dumps(DAY))
    write(tmp_path / "2025-03-04.json", json.dumps([{"speaker": "Ilse", "text": json.dumps(DAY)}]))
    slack, other = read_all(tmp_path)
    assert (len(slack.messages), other.texts) == (2, [json.dumps(DAY)])


def test_a_pasted_table_keeps_its_rows(tmp_path):
    rows = [[{"type": "raw_text", "text": "Cone <6>"}, RICH], [None, {"type": "raw_number", "value": 4}]]
    table = {"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": rows}]}
    assert read_day(tmp_path, post(0, "Stock", attachments=[table])).texts == ["Stock\nCone <6> | @tomo a <b>\n | 4"]


def test_a_forward_says_whose_words_it_holds(tmp_path):
    shared = {"is_share": True, "from_url": "https://a.org", "text": "It cracked", "footer": "Slack Conversation"}
    posts = (
        post(0, "See", attachments=[shared | {"author_name": "Mei"}]),
        post(1, attachments=[shared | {"author_id": "U2"}]),
    )
    assert read_day(tmp_path, *posts).texts == [
        "See\nForwarded from Mei:\nIt cracked",
        "Forwarded from @tomo:\nIt cracked",
    ]


def test_the_built_in_bot_has_its_name(tmp_path):
    posts = post(0, "Due", "USLACKBOT"), post(1, "Hi <@USLACKBOT>"), post(2, "Lit", "USLACKBOT", username="Kiln hook")
    assert [(m.speaker, m.text) for m in read_day(tmp_path, *posts).messages] == [
        ("Slackbot", "Due"),
        ("Ilse Brandt", "Hi @Slackbot"),
        ("Kiln hook", "Lit"),
    ]

import json

import pytest

from tests.readers.samples import read_all, read_one, write, zipped


def post(number, content, name="Ada", **more):
    return {
        "id": str(number),
        "messageType": "message",
        "createdDateTime": f"2025-03-04T09:{number:02}:00.1Z",
        "chatId": "19:a",
        "from": {"application": None, "user": {"id": "u1", "displayName": name}},
        "body": {"contentType": "html", "content": content},
    } | more


def capitalised(value):
    if isinstance(value, dict):
        return {key[0].upper() + key[1:]: capitalised(inner) for key, inner in value.items()}
    return list(map(capitalised, value)) if isinstance(value, list) else value


def exported(*records):
    return json.dumps(capitalised(list(records)))


EVENT = post(9, "<systemEventMessage/>", messageType="unknownFutureValue", **{"from": None})
CARD = json.dumps(
    {"type": "AdaptiveCard", "body": [{"text": "Build failed"}, {"facts": [{"title": "Job", "value": 7}]}]}
)
PAGE = {
    "value": [
        post(
            4,
            "",
            **{"from": {"application": {"displayName": "CI"}}},
            attachments=[{"contentType": "x.card.y", "content": CARD}],
        ),
        post(3, "", deletedDateTime="2025-03-04T10:00:00Z"),
        post(
            2,
            '<attachment id="1"></attachment><p>Yes <emoji alt="👍"></emoji></p><img src="https://graph.example/$value">',
            "Bo",
            attachments=[
                {"id": "1", "contentType": "messageReference"},
                {"contentType": "reference", "name": "a.docx"},
            ],
            lastEditedDateTime="2025-03-04T11:00:00Z",
        ),
        post(1, '<p><at id="0">Bo</at>&nbsp;<at id="1">Lind</at>, lunch?</p>', reactions=[{"reactionType": "like"}]),
        EVENT,
    ]
}
COPIED = (
    "[Yesterday 9:09 PM] Okoro, Ada (Guest)\n\nRoof: done\n\nAnd the door\n\nlike 2 heart 1\n\n"
    "[3/14/2025 10:37 AM] Bo\nGood\n"
)
DAMAGE_SAMPLES = {"teams": json.dumps(PAGE).encode(), "teams text": COPIED.encode()}


def test_graphs_messages(tmp_path):
    result = read_one(tmp_path / "chat.json", json.dumps(PAGE))
    assert result.texts == ["@Bo Lind, lunch?", "Yes 👍\n<attached: a.docx>", "Build failed\nJob: 7"]
    first, second, third = result.messages
    assert (first.fields, second.reply_to, second.edited.hour, third.speaker) == ({"reactions": "1"}, "1", 11, "CI")
    assert (first.conversation_title, result.images, len(result.skipped)) == ("Ada, Bo, CI", [("image", None)], 2)


def test_an_export_has_each_chat_once_and_names_its_channels(tmp_path):
    channel = {"chatId": None, "channelIdentity": {"teamId": "t1", "channelId": "c1"}}
    export = {
        "teams/teamsList.json": exported({"groupsId": "t1", "name": "Site"}),
        "teams/t0/messages_t0.json": exported(EVENT),
        "teams/t1/channels_t1.json": exported({"id": "c1", "displayName": "Roof"}),
        "teams/t1/messages_t1.json": exported(post(5, "Tiles came", None, subject="Delivery", **channel)),
        "users/usersList.json": exported({"id": "u1", "displayName": "Ada"}),
        "users/u1/messages_u1.json": exported(post(2, "Two", "Bo"), post(3, "Three")),
        "users/u2/messages_u2.json": exported(post(2, "Two", "Bo"), post(1, "One")),
        "users/u3/messages_u3.json": "[]",
    }
    results = read_all(write(tmp_path / "export.zip", zipped(export)))
    assert [result.error for result in results] == [None, None]
    assert [(m.conversation_title, m.speaker, m.text) for result in results for m in result.messages] == [
        ("Roof (Site)", "Ada", "Delivery\nTiles came"),
        *(("Ada, Bo", *said) for said in [("Ada", "One"), ("Bo", "Two"), ("Ada", "Three")]),
    ]


@pytest.mark.parametrize(
    "content",
    [
        COPIED,
        "Roof: done And the… by Okoro, Ada (Guest)\nOkoro, Ada (Guest)\n3/13 9:09 PM\n\nRoof: done\n\nAnd the door\n\n"
        "👍\n3 Like reactions.\n3\nGood by Bo\n3/14/2025 10:37 AM\nBo\nEdited\n\nGood",
    ],
)
def test_copied_text(tmp_path, content):
    result = read_one(tmp_path / "chat.txt", content)
    assert [(m.speaker, m.text, m.fields["reactions"]) for m in result.messages] == [
        ("Okoro, Ada (Guest)", "Roof: done\n\nAnd the door", "3"),
        ("Bo", "Good", "0"),
    ]
    assert result.times == [None, "2025-03-14T10:37:00"]


@pytest.mark.parametrize(
    ("header", "speaker", "time"),
    [
        ("[3/14/2025 10:37 AM] Mark Green", "Mark Green", "2025-03-14T10:37:00"),
        ("[10:37] Okoro, Ada", "Okoro, Ada", None),
        ("Roof: done by Will\nWill\n10:37 AM", "Will", None),
    ],
)
def test_a_single_copied_message(tmp_path, header, speaker, time):
    result = read_one(tmp_path / "chat.txt", f"{header}\nRoof: done\n")
    assert ([m.speaker for m in result.messages], result.texts, result.times) == ([speaker], ["Roof: done"], [time])


@pytest.mark.parametrize(
    "content",
    [
        "[09:00] Budget Review\nRoom 2\n",
        "[2025-03-14 09:15] Server started\non port 80\n",
        "[09:15] Server started\n[09:16] Cache warmed\n[09:17] Server stopped\n",
        "[09:15:01] Build\n  compiling\n[09:16:07] Test\n  passing\n",
        "[09:00] Welcome\nHall\n[09:30] Budget Review\nRoom 2\n[10:30] Break\nYard\n[11:00] Questions\nHall\n",
        "[09:15] Ada: Look\nat this\n[09:16] Bo: Where\nis it\n",
    ],
)
def test_logs_and_transcripts_are_not_taken_for_it(tmp_path, content):
    assert read_one(tmp_path / "chat.txt", content).format != "teams_text"

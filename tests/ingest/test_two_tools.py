"""One chat, as two tools export it."""

from datetime import timedelta

import pytest

from tests.ingest.exports import chats, discord, preview, store, table, talk

CHAT = talk(8)


def discord_json(chat, name="Bo"):
    file, content = discord(chat, name)
    return file, content.replace("+00:00", "+02:00")


def discord_text(chat, name="Bo", hours=0):
    """It has user names, and writes a mention otherwise."""
    said = ((m.time + timedelta(hours=hours), f"{m.speaker.lower()}_1", m.text.replace("3", "@three")) for m in chat)
    body = "".join(f"[{time:%d/%m/%Y %H:%M}] {speaker}\n{text}\n\n" for time, speaker, text in said)
    return "channel.txt", f"{'=' * 30}\nGuild: Club\nChannel: Text / {name}\n{'=' * 30}\n\n{body}"


def discord_text_elsewhere(chat, name="Bo"):
    return discord_text(chat, name, hours=-7)


def exporter(chat, name="Bo"):
    """It has numbers, and renames attachments."""
    said = ((m.time, "Me" if m.speaker == "Ana" else "+15555550100", m.text, m.id == 4) for m in chat)
    return f"{name}.txt", "".join(
        f"{time:%b %d, %Y %I:%M:%S %p}\n{speaker}\n{text}\n{'attachments/3/41.png' * has_photo}\n\n"
        for time, speaker, text, has_photo in said
    )


def imazing(chat, name="Bo"):
    rows = (
        (name, m.time, "Outgoing" if m.speaker == "Ana" else "Incoming", m.speaker, m.text, "IMG_1.png" * (m.id == 4))
        for m in chat
    )
    return "Messages.csv", table("Chat Session,Message Date,Type,Sender Name,Text,Attachment", rows)


TOOLS = [(discord_json, discord_text), (discord_json, discord_text_elsewhere), (exporter, imazing)]


@pytest.mark.parametrize(("one", "other"), [*TOOLS, *(pair[::-1] for pair in TOOLS)])
def test_a_chat_is_stored_once(memory, one, other):
    assert preview(memory, one(CHAT[:6]), other(CHAT[1:])).new == 8
    files = one(CHAT[:6]), other(CHAT[1:]), one(CHAT), other(CHAT)
    assert [store(memory, file).added for file in files] == [6, 2, 0, 0]
    [speakers] = chats(memory, "speaker")
    assert speakers == speakers[:2] * 4


def test_the_text_does_not_take_away_what_the_json_gave(memory):
    store(memory, discord_json(CHAT))
    store(memory, discord_text(CHAT))
    assert chats(memory, "external_id", "text") == [[(str(m.id), m.text) for m in CHAT]]


@pytest.mark.parametrize(("one", "other"), [*TOOLS[::2], (imazing, imazing), (discord_text, discord_text)])
def test_chats_that_share_a_broadcast_stay_two(memory, one, other):
    store(memory, one(CHAT))
    store(memory, other([CHAT[0], *talk(8, "plan", step=timedelta(hours=3))[1:]], "Cy"))
    assert list(map(len, chats(memory))) == [8, 8]

from tests.readers.samples import picture, read_one, write, zipped

RULE = "=" * 62
BANNER = f"{RULE}\nGuild: Site\nChannel: Text / roof-2\nTopic: Tiles\n{RULE}\n\n"
FIRST = """[14.03.2025 09:00] ada
Joined the server.


[14.03.2025 09:05] ada (pinned)
It leaks: see https://example.org
[13.03.2025 08:00] cy

{Attachments}
roof.txt_Files/leak-1A2B.png

{Embed}
Example Domain

{Reactions}
👍 (2) sad

"""
SECOND = "[14.03.2025 09:06] Bot#0000\n\n\n{Embed}\nTicket opened\n\n\n"
CLOSING = f"{RULE}\nExported 3 message(s)\n{RULE}\n"
DAMAGE_SAMPLES = {"discord text": (BANNER + FIRST + SECOND + CLOSING).encode()}


def test_a_channel(tmp_path):
    export = {"roof.txt": DAMAGE_SAMPLES["discord text"], "roof.txt_Files/leak-1A2B.png": picture()}
    result = read_one(tmp_path / "a.zip", zipped(export))
    assert [(m.conversation_title, m.speaker, m.text, m.fields["reactions"]) for m in result.messages] == [
        ("roof-2 (Site)", "ada", "It leaks: see https://example.org\n[13.03.2025 08:00] cy", "3"),
        ("roof-2 (Site)", "Bot", "Ticket opened", "0"),
    ]
    assert (result.times[0], result.images) == ("2025-03-14T09:05:00", [("leak-1A2B.png", picture())])


def test_a_longer_export_adds_only_what_is_new(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.txt", BANNER + FIRST + CLOSING), quick=True)
    assert memory.ingest(write(tmp_path / "b.txt", BANNER + FIRST + SECOND + CLOSING), quick=True).added == 1

import hashlib
import json
import zipfile

import pytest
from PIL import ExifTags, Image

from memory_core.errors import ThreadbackError
from memory_core.readers import ReadOptions, limits
from tests.readers.samples import picture, read_all, read_one, write, zipped

CHAT = "text,image\nlook,shots/a.png\n"


def encrypted(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


def test_a_folder_and_its_zip_read_alike(tmp_path):
    entries = {
        "export/chat.csv": CHAT,
        "export/shots/a.png": picture("red"),
        "export/shots/b.png": picture("blue"),
        "export/.DS_Store": b"\0",
        "export/._chat.csv": b"\0",
        "__MACOSX/export/other": b"\0",
    }
    for name, content in entries.items():
        write(tmp_path / "in" / name, content)
    archive = write(tmp_path / "in.zip", zipped({name.replace("/", "\\"): data for name, data in entries.items()}))
    for path in (tmp_path / "in", archive):
        assert [(result.path, result.format, result.images) for result in read_all(path)] == [
            (f"{path.name}/export/chat.csv", "csv", [("a.png", picture("red"))]),
            (f"{path.name}/export/shots/b.png", "image", [("b.png", picture("blue"))]),
        ]


def test_a_zip_cannot_reach_outside_itself(tmp_path):
    write(tmp_path / "a.png", picture())
    chat = f"image\n../a.png\na.png\n{tmp_path / 'a.png'}\n"
    result = read_one(tmp_path / "in.zip", zipped({"../chat.csv": chat}))
    assert result.images == [("a.png", None)] * 3


def test_a_link_in_a_folder_is_reported_and_not_followed(tmp_path):
    write(tmp_path / "in/chat.csv", "text\nhi\n")
    (tmp_path / "in/link.png").symlink_to(write(tmp_path / "outside.png", picture()))
    chat, link = read_all(tmp_path / "in")
    assert chat.texts == ["hi"]
    assert "not followed" in link.error


@pytest.mark.parametrize(("encoding", "option"), [("utf-8", None), ("cp932", "cp932")])
def test_zip_names_whose_encoding_is_not_flagged(tmp_path, encoding, option):
    name = "領収.png".encode(encoding)
    data = zipped({"x" * len(name): picture()}).replace(b"x" * len(name), name)
    assert read_one(tmp_path / "in.zip", data, encoding=option).path == "in.zip/領収.png"


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "HEIF"])
def test_a_loose_image_is_a_message_dated_by_exif_alone(tmp_path, format):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:19 08:01:02"
    data = picture(format=format, exif=exif.tobytes())
    result = read_one(tmp_path / "shot", data)
    [message] = result.messages
    assert (message.conversation_key, message.text, message.speaker) == ("images", "", None)
    assert message.identity == (hashlib.sha256(data).hexdigest(),)
    assert (result.format, result.times, result.images) == ("image", ["2024-05-19T08:01:02"], [("shot", data)])
    assert read_one(tmp_path / "2024-05-19.png", picture(format=format)).times == [None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\0\1\2", "The PDF is damaged"),
        (b"\x7fELF\0\1\2", "not recognised"),
        ("id,text\n", "no messages"),
        (picture()[:50], "damaged"),
        (zipped({"chat.csv": CHAT})[:-30], "damaged"),
        (zipped({"chat.csv": CHAT}, zipfile.ZIP_STORED).replace(b"look", b"lock"), "damaged"),
        (zipped({"chat.csv": CHAT}, zipfile.ZIP_BZIP2), "Unpack it"),
        (encrypted(zipped({"chat.csv": CHAT})), "password"),
        (zipped({".DS_Store": "x"}), "no files"),
        (zipped({"[Content_Types].xml": "<x/>", "word/media/1.png": picture()}), "only spreadsheets"),
        (zipped({"1": zipped({"2": zipped({"3": zipped({"chat.csv": CHAT})})})}), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause_and_the_batch_goes_on(tmp_path, content, cause):
    results = read_all(write(tmp_path / "bad", content), write(tmp_path / "good.csv", "text\nhi\n"))
    bad, good = sorted(results, key=lambda result: result.path)
    assert cause in bad.error
    assert good.texts == ["hi"]


def test_missing_paths_and_empty_folders_are_errors(tmp_path):
    missing, empty = read_all(tmp_path / "gone.txt", tmp_path)
    assert (missing.path, "no such file" in missing.error, "no files" in empty.error) == ("gone.txt", True, True)


def test_the_size_limit_covers_a_zip_and_the_zips_inside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 15_000)
    inner = zipped({"chat.csv": "text\n" + "x" * 10_000})
    first, second = read_all(write(tmp_path / "in.zip", zipped({"1.zip": inner, "2.zip": inner})))
    assert first.error is None
    assert "unpacks to more than" in second.error


LOOKALIKES = {
    "claude": json.dumps([{"uuid": "1", "chat_messages": [{"sender": "human", "text": "hi"}]}]),
    "deepseek": json.dumps([{"mapping": {"1": {"message": {"fragments": [{"type": "REQUEST", "content": "hi"}]}}}}]),
    "slack": json.dumps([{"type": "message", "user": "U1", "ts": "1716112800.000100", "text": "hi"}]),
    "openai-messages": json.dumps({"messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]}),
    "line": "Chat history with Ada\n\nSun, 05/19/2024\n10:00\tAda\thi\n",
    "plain": "2024-05-19 10:00 Ada: hi\n",
    "csv": "when,who,content\n2024-05-19 10:00,Ada,hi\n",
}


@pytest.mark.parametrize("format", LOOKALIKES)
def test_a_format_is_known_by_its_content_whatever_its_name(tmp_path, format):
    result = read_one(tmp_path / "conversations.json", LOOKALIKES[format])
    assert (result.format, result.texts) == (format, ["hi"])


@pytest.mark.parametrize(("name", "content"), [("a.json", '{"theme": {"dark": true}}'), ("a.yaml", "Name: build\n")])
def test_what_is_no_chat_is_refused(tmp_path, name, content):
    assert "not recognised" in read_one(tmp_path / name, content).error


@pytest.mark.parametrize("options", [{"encoding": "utf-9"}, {"encoding": "hex"}, {"date_order": "ydm"}])
def test_bad_options_are_refused(options):
    with pytest.raises(ThreadbackError, match="Use"):
        ReadOptions(**options)

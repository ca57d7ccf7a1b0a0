"""Another export of a known chat adds what is new, and nothing else."""

from datetime import datetime, timedelta

from memory_core import ReadOptions
from tests.archives import screenshot
from tests.readers.samples import json_lines, write, zipped


def whatsapp(numbers, names=("Ana", "Bo"), topic="note"):
    """Android's export. Every third message is just "ok", and two at a time share a minute."""
    stamps = {n: datetime(2025, 3, 14, 9) + timedelta(minutes=n // 2) for n in numbers}
    return "".join(
        f"{stamp:%d/%m/%Y, %H:%M} - {names[n % 2]}: {'ok' if n % 3 == 0 else f'{topic} {n}'}\n"
        for n, stamp in stamps.items()
    )


def imported(memory, folder, content, name="chat.txt", **options):
    return memory.ingest(write(folder / name, content), quick=True, options=ReadOptions(**options))


def test_two_chats_that_open_with_one_broadcast_stay_two(memory, tmp_path):
    greeting = "14/03/2025, 08:00 - Ana: This is my new number\n"
    exports = [greeting + whatsapp([1, 2, 4, 5], topic=topic) for topic in ("rent", "choir")]
    assert [imported(memory, tmp_path, export).added for export in exports * 2] == [5, 5, 0, 0]
    assert memory.status().conversations == 2


def test_an_export_with_media_gives_its_image_to_the_one_without(memory, tmp_path):
    imported(memory, tmp_path, whatsapp(range(8)) + "14/03/2025, 10:00 - Ana: <Media omitted>\n")
    with_media = whatsapp(range(4, 8)) + "14/03/2025, 10:00 - Ana: IMG-20250314-WA0001.jpg (file attached)\n"
    export = zipped({"chat.txt": with_media, "IMG-20250314-WA0001.jpg": screenshot("Ferry ticket QX-7731")})
    assert memory.ingest(write(tmp_path / "media.zip", export)).added == 0
    assert memory.ask("QX-7731").evidence[0].images == ["IMG-20250314-WA0001.jpg"]


def test_one_moment_written_in_two_zones_is_one_message(memory, tmp_path):
    for time in ("2025-03-04T23:30:00+00:00", "2025-03-05T08:30:00+09:00"):
        imported(memory, tmp_path, json_lines({"conversation": "c", "time": time, "text": "late"}))
    assert memory.status().messages == 1


def test_the_report_sums_up_each_file(memory, tmp_path):
    [file] = imported(memory, tmp_path, whatsapp(range(5))).files
    assert file.contents.lines() == ["1 conversation: chat", "2 speakers: Ana, Bo", "14 Mar 2025"]
    assert memory.imports()[0].files == [file]

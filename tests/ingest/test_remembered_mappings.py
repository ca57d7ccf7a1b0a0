import json

import pytest

from tests.ingest.exports import preview, store


def lines(day):
    return "".join(
        f"said at 2025-03-{day} 09:0{n} by {who} => Load {day}{n} is in\n" for n, who in enumerate(["Al", "Bo"])
    )


def records(day):
    return json.dumps({"rows": [{"w": who, "m": f"Load {day}{n} is in", "k": n} for n, who in enumerate(["Al", "Bo"])]})


def table(day):
    return "w,m,k\n" + "".join(f"{who},Load {day}{n},{n}\n" for n, who in enumerate(["Al", "Bo", "Cy"]))


@pytest.mark.parametrize(
    ("written", "options"),
    [
        (lines, {"pattern": "said at {time} by {speaker} => {text}"}),
        (records, {"records": "rows", "columns": {"speaker": "w", "text": "m"}}),
        (table, {"columns": {"speaker": "w", "text": "m"}}),
    ],
)
def test_a_mapping_serves_the_next_file_of_its_layout_whatever_its_name(memory, written, options):
    assert not preview(memory, ("north", written(14))).files[0].contents.speakers
    store(memory, ("north", written(14)), **options)
    [file] = store(memory, ("south", written(15))).files
    assert file.contents.main_speakers[:2] == ["Al", "Bo"]
    assert file.added == file.contents.messages
    assert "Taken from an earlier export" in file.remarks()[0]


def test_a_mapping_is_not_forced_on_other_files(memory):
    store(memory, ("a.txt", "Al ~~ Is it lit?\nBo ~~ Yes\n"), pattern="{speaker} ~~ {text}")
    store(memory, ("a.csv", table(14)), columns={"speaker": "w", "text": "m"})
    glossary = "Glazes\n\nCeladon ~~ a green one\n\nTenmoku ~~ a dark one\n"
    stock = table(15).replace("w,m,k", "w,m,price")
    files = preview(memory, ("b.txt", glossary), ("b.csv", stock)).files
    assert {file.path: (file.contents.speakers, bool(file.error)) for file in files} == {
        "b.txt": (0, False),
        "b.csv": (0, True),
    }

import json

import pytest

from tests.readers.samples import picture, read_one, zipped


def said(id_, text, name="Ada", topic=None, date="Tuesday, March 4, 2025 at 9:05:00\u202fPM UTC", **more):
    ids = {"topic_id": topic or id_, "message_id": f"AAA/{topic or id_}/{id_}"}
    return {"creator": {"name": name}, "created_date": date, "text": text, **ids, **more}


SHOT = [{"original_name": "image.png", "export_name": "File-image.png"}]
MESSAGES = json.dumps(
    {
        "messages": [
            said("a", "Roof?", attached_files=SHOT, reactions=[{"reactor_emails": ["b@x.org", "c@x.org"]}]),
            {"message_state": "DELETED", "deleted_date": "", "message_id": "AAA/x/x"},
            said("b", "", "Bo", "a", attached_files=SHOT),
            said(
                "c",
                "Done",
                date=None,
                updated_date="Wednesday, March 5, 2025 at 8:00:00 AM UTC",
                previous_message_versions=[
                    {"text": "Don", "created_date": "Tuesday, March 4, 2025 at 10:00:00 PM UTC"}
                ],
            ),
        ]
    }
)
DAMAGE_SAMPLES = {"google chat": MESSAGES.encode()}


def test_a_takeout(tmp_path):
    files = {
        "messages.json": MESSAGES,
        "group_info.json": json.dumps({"members": [{"name": "Ada"}, {"name": "Bo"}]}),
        "File-image.png": picture("red"),
        "File-image(1).png": picture("blue"),
    }
    export = {f"Takeout/Google Chat/Groups/DM AAA/{name}": content for name, content in files.items()}
    result = read_one(tmp_path / "takeout.zip", zipped(export | {"Takeout/Google Chat/Users/U/user_info.json": "{}"}))
    first, second, third = result.messages
    assert (result.texts, len(result.skipped)) == (["Roof?", "", "Done"], 1)
    assert result.images == [("File-image.png", picture("red")), ("File-image(1).png", picture("blue"))]
    assert (first.conversation_title, first.fields, second.reply_to) == ("Ada, Bo", {"reactions": "2"}, "AAA/a/a")
    assert (result.times[2], third.edited.day) == ("2025-03-04T22:00:00+00:00", 5)
    assert read_one(tmp_path / "renamed.json", MESSAGES).messages[0].conversation_key == first.conversation_key


@pytest.mark.parametrize(
    "date",
    [
        "Tuesday, 4 March 2025 at 21:05:00 UTC",
        "Dienstag, 4. März 2025 um 21:05:00 UTC",
        "mardi 4 mars 2025 à 21:05:00 UTC",
        "martes, 4 de marzo de 2025, 21:05:00 UTC",
        "terça-feira, 4 de março de 2025 às 21:05:00 UTC",
        "2025年3月4日火曜日 21時05分00秒 UTC",
        "2025년 3월 4일 화요일 오후 9시 5분 0초 UTC",
        "2025年3月4日星期二 UTC 21:05:00",
    ],
)
def test_dates_are_in_the_accounts_language(tmp_path, date):
    result = read_one(tmp_path / "messages.json", json.dumps({"messages": [said("a", "Hi", date=date)]}))
    assert result.times == ["2025-03-04T21:05:00+00:00"]

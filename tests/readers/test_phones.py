"""iMessage and SMS."""

import base64
import csv
import io

import pytest
from openpyxl import Workbook

from tests.readers.samples import picture, read_one, write, zipped

EXPORTER = """Mar 04, 2025  9:00:00 AM Ada named the conversation Roof

Mar 04, 2025  9:05:00 AM (Read by you after 1 hour, 2 seconds)
Ada
It leaks.

Badly.
/Users/bo/export/attachments/3/41.png
Tapbacks:
    Loved by Me
    😮 by +15555550100

    Mar 04, 2025  9:07:00 AM
    Me
    Since when?

    Mar 04, 2025  9:30:00 AM
    Me
    Only here

Mar 04, 2025  9:06:00 AM
+15555550100
Mar 04, 2025  9:06:00 AM It costs 30
Edited 9 seconds later: It costs 40
Sent with Slam

Mar 04, 2025  9:07:00 AM
Me
Since when?
This message responded to an earlier message.

"""
IMAZING = """Chat Session,Message Date,Service,Type,Sender ID,Sender Name,Subject,Text,Attachment,Attachment type
Roof,2025-03-04 09:00:00,iMessage,Notification,,,,Ada named the conversation,,
Roof,2025-03-04 09:05:00,iMessage,Incoming,+15555550101,Ada,,"It leaks,
badly",IMG_1.HEIC,Image
Roof,2025-03-04 09:06:00,SMS,Incoming,+15555550100,,,Oh,,
Cy,2025-03-04 09:07:00,iMessage,Outgoing,,,,Late,,
"""
SMS = f"""<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<!--File Created By SMS Backup & Restore-->
<smses count="5">
<sms address="+15555550101" date="1741079100000" type="1" body="It &lt;leaks&#10;&#55357;&#56397;" contact_name="Ada" />
<sms address="(555) 555-0101" date="1741079220000" type="2" subject="null" body="Oh" contact_name="Ada" />
<sms address="+15555550101" date="1741079230000" type="3" body="Unsent" contact_name="Ada" />
<mms address="+15555550102~+15555550101" date="1741079160000" msg_box="1" sub="null" contact_name="Ada, Cy"><parts>
<part ct="application/smil" text="&lt;smil/&gt;" /><part ct="text/plain" text="Look" />
<part ct="image/png" name="null" cl="roof.png" data="{base64.b64encode(picture()).decode()}" /></parts>
<addrs><addr address="+15555550101" type="151" /><addr address="+15555550102" type="137" /></addrs></mms>
</smses>
"""
DAMAGE_SAMPLES = {"imessage": EXPORTER.encode(), "imazing": IMAZING.encode(), "sms": SMS.encode()}


def said(result):
    return [(message.speaker, message.text) for message in result.messages]


def test_imessage_exporter(tmp_path):
    result = read_one(tmp_path / "a.zip", zipped({"Roof.txt": EXPORTER, "attachments/3/41.png": picture()}))
    assert said(result) == [
        ("Ada", "It leaks.\n\nBadly."),
        ("+15555550100", "It costs 40"),
        ("Me", "Since when?"),
        ("Me", "Only here"),
    ]
    assert (result.times[0], result.images) == ("2025-03-04T09:05:00", [("41.png", picture())])
    assert result.messages[0].fields == {"reactions": "2"} and result.messages[1].edited
    assert [skipped.reason for skipped in result.skipped] == ["Notice: Ada named the conversation Roof"]


def as_workbook(table):
    book = Workbook()
    for row in csv.reader(io.StringIO(table)):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [IMAZING, IMAZING.replace(",", ";").replace("leaks;", "leaks,"), as_workbook(IMAZING)],
    ids=["commas", "semicolons", "workbook"],
)
def test_imazing(tmp_path, content):
    write(tmp_path / "2025-03-04 09 05 00 - Roof - IMG_1.png", picture())
    result = read_one(tmp_path / "Messages.csv", content)
    assert said(result) == [("Ada", "It leaks,\nbadly"), ("+15555550100", "Oh"), ("me", "Late")]
    assert [message.conversation_title for message in result.messages] == ["Roof", "Roof", "Cy"]
    assert (result.images, len(result.skipped)) == ([("IMG_1.HEIC", picture())], 1)
    assert result.messages[0].fields == {"Service": "iMessage", "Sender ID": "+15555550101"}


@pytest.mark.parametrize("content", [SMS, SMS.encode("utf-16"), SMS.replace("\n", "")])
def test_sms_backup(tmp_path, content):
    result = read_one(tmp_path / "sms.xml", content)
    assert said(result) == [("Ada", "It <leaks\n👍"), ("Cy", "Look"), ("me", "Oh")]
    first, group, last = (message.conversation_key for message in result.messages)
    assert first == last != group
    assert (result.times[0], result.images) == ("2025-03-04T09:05:00+00:00", [("roof.png", picture())])
    assert [skipped.reason for skipped in result.skipped] == ["It is a draft: Unsent"]


def test_a_backup_that_is_cut_short_gives_what_it_has(tmp_path):
    result = read_one(tmp_path / "sms.xml", SMS[: SMS.index("<parts>")])
    assert len(result.messages) == 2 and "cut short at line 7" in result.error

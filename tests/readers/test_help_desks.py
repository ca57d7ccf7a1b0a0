import json

import pytest

from tests.readers.samples import json_lines, read_one, write

ADA, BO = {"id": 1, "name": "Ada", "role": "end-user"}, {"id": 2, "name": "Bo", "role": "admin"}
CY = {"id": 3, "name": "Cy", "role": "agent"}


def comment(minute, author, text, **more):
    time = f"2025-03-04T09:{minute:02}:00Z"
    return {"id": 100 + minute, "author_id": author, "body": text, "public": True, "created_at": time} | more


def ticket(number, *comments, **more):
    fields = {"subject": "Roof", "description": comments[0]["body"], "created_at": comments[0]["created_at"]}
    return {"id": number, **fields, "requester": ADA, "assignee": BO, "comments": list(comments)} | more


ROOF = ticket(
    7,
    comment(0, 1, "It leaks", attachments=[{"file_name": "roof.png"}]),
    comment(5, 3, "Check the warranty", public=False),
    comment(30, 2, "We will come"),
    status="open",
    tags=["roof", "urgent"],
    via={"channel": "web"},
    custom_fields=[{"id": 55, "value": "gold"}, {"id": 56, "value": None}],
)
DOOR = ticket(8, comment(40, 1, "It sticks"), comment(41, 9, "Mine too"), subject="Door", assignee=CY)


def part(id_, kind, body, author="admin"):
    who = {"type": author, "id": "9", "name": None if author == "lead" else "Bo"}
    return {"id": id_, "part_type": kind, "body": body, "created_at": 1741079000 + id_, "author": who}


CHAT = {
    "type": "conversation",
    "id": "31",
    "created_at": 1741078800,
    "state": "closed",
    "source": {
        "type": "email",
        "id": "0",
        "subject": "<p>Roof</p>",
        "body": "<p>R&amp;D leaks</p>",
        "delivered_as": "x",
    }
    | {"author": {"type": "lead", "id": "5", "name": None, "email": "ada@example.org"}},
    "tags": {"tags": [{"name": "roof"}]},
    "conversation_rating": {"rating": 4},
    "custom_attributes": {"Plan": "gold"},
    "conversation_parts": {
        "conversation_parts": [
            part(1, "assignment", None),
            part(2, "note", "<p>Old customer</p>"),
            part(3, "close", '<p>Fixed</p><img src="https://files.example/1/after.png?expires=1">'),
            part(4, "comment", "Rate us", "bot"),
        ],
        "total_count": 600,
    },
}
DAMAGE_SAMPLES = {"zendesk": json_lines(ROOF, DOOR).encode(), "intercom": json.dumps(CHAT).encode()}


def said(result):
    return [(message.speaker, message.fields.get("role"), message.text) for message in result.messages]


@pytest.mark.parametrize(
    "content",
    [json_lines(ROOF, DOOR), json.dumps([ROOF, DOOR], indent=1), json.dumps({"tickets": [ROOF, DOOR], "count": 2})],
)
def test_zendesk(tmp_path, content):
    result = read_one(tmp_path / "tickets.json", content)
    assert said(result) == [
        ("Ada", "customer", "It leaks"),
        ("Cy", "agent", "<private note> Check the warranty"),
        ("Bo", "agent", "We will come"),
        ("Ada", "customer", "It sticks"),
        ("9", None, "Mine too"),
    ]
    assert result.messages[1].fields == {
        **{"role": "agent", "private note": "yes", "ticket": "7", "subject": "Roof", "status": "open"},
        **{"tags": "roof; urgent", "requester": "Ada", "assignee": "Bo", "channel": "web", "field 55": "gold"},
    }
    assert result.images == [("roof.png", None)] and "only an id" in result.notes[0].reason


def test_zendesks_users_name_the_authors_and_a_damaged_line_costs_only_itself(tmp_path):
    write(tmp_path / "users.json", json_lines({"id": 9, "name": "Dee", "role": "end-user"}))
    result = read_one(tmp_path / "tickets.json", json_lines(ROOF)[:300] + "\n" + json_lines(DOOR))
    assert said(result) == [("Ada", "customer", "It sticks"), ("Dee", "customer", "Mine too")]
    assert [skipped.where for skipped in result.skipped] == ["line 1"]


def test_a_ticket_goes_on_in_a_later_export_and_a_private_note_is_no_response(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.json", json_lines(ROOF | {"comments": ROOF["comments"][:2]})), quick=True)
    assert memory.ingest(write(tmp_path / "b.json", json_lines(ROOF)), quick=True).added == 1
    assert memory.ask("What is the median first response time?").value == 30


def test_two_desks_tickets_of_one_number_are_two(tmp_path):
    first, *_, last = read_one(tmp_path / "a.json", json_lines(ROOF, DOOR | {"id": 7})).messages
    assert first.conversation_key != last.conversation_key


@pytest.mark.parametrize("content", [CHAT, [CHAT], {"type": "conversation.list", "conversations": [CHAT]}])
def test_intercom(tmp_path, content):
    result = read_one(tmp_path / "conversations.json", json.dumps(content))
    assert said(result) == [
        ("ada@example.org", "customer", "R&D leaks"),
        ("Bo", "agent", "<private note> Old customer"),
        ("Bo", "agent", "Fixed"),
        ("Bo", "bot", "Rate us"),
    ]
    assert result.messages[0].fields == {
        **{"role": "customer", "private note": "no", "Plan": "gold", "ticket": "31", "subject": "Roof"},
        **{"state": "closed", "channel": "email", "tags": "roof", "rating": "4"},
    }
    assert (result.times[0], result.images) == ("2025-03-04T09:00:00+00:00", [("after.png", None)])
    assert [remark.reason for remark in result.skipped + result.notes] == [
        "Notice: Bo: assignment",
        "The file has 4 of its 600 parts.",
    ]

"""Tables and JSON in layouts that no reader knows."""

import json

import pytest

from memory_core.readers import limits
from tests.readers.samples import json_lines, read_one

TALK = [
    ("u17", "Ines Okafor", "2025-03-14T09:05:00", "Who has the key to the kiln room?"),
    ("u42", "Olu Marsh", "2025-03-14T09:12:00", "I do, and I am on my way."),
    ("u17", "Ines Okafor", "2025-03-14T09:19:00", "Bring the cones along, please."),
    ("u42", "Olu Marsh", "2025-03-14T09:26:00", "They are in the van."),
]
SAID = [(name, time, text) for _, name, time, text in TALK]
POSTS = [{"author": name, "created_at": time, "body": text} for name, time, text in SAID]
BY_ID = [{"user_id": key, "created_at": time, "body": text} for key, _, time, text in TALK]
PEOPLE = {"u17": "Ines Okafor", "u42": "Olu Marsh"}
THREADS = {
    "exported": "2025-04-01",
    "data": {"threads": [{"id": n, "title": "Kiln", "status": "open", "posts": POSTS[n : n + 2]} for n in (0, 2)]},
}
DAMAGE_SAMPLES = {"nested json": json.dumps(THREADS, indent=1).encode()}
DAMAGE_DOCUMENTS = {"nested json": THREADS}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        return read_one(tmp_path / "chat", content if isinstance(content, str) else json.dumps(content), **options)

    return read


def said(result):
    assert result.error is None
    return [(m.speaker, time, m.text) for m, time in zip(result.messages, result.times, strict=True)]


def table(header, row):
    return f"{header}\n" + "".join(
        row.format(key=key, name=name, time=time, text=f'"{text}"') + "\n" for key, name, time, text in TALK
    )


@pytest.mark.parametrize(
    "document",
    [
        {"result": {"name": "Kiln", "description": "All about the kiln", "entries": POSTS}},
        THREADS,
        [POSTS[:2], POSTS[2:]],
        {"version": 2, "general": POSTS[:2], "random": POSTS[2:]},
        [{"id": 1, "source": POSTS[0], "parts": {"total": 3, "list": POSTS[1:]}}],
        {"log": {f"m{number}": post for number, post in enumerate(POSTS)}},
        {"users": [{"id": key, "name": name} for key, name in PEOPLE.items()], "entries": BY_ID},
        {"entries": BY_ID, "members": PEOPLE},
        {
            "people": {key: {"label": name} for key, name in PEOPLE.items()},
            "entries": [{"author": k, "at": t, "payload": {"runs": [{"v": x}]}} for k, _, t, x in TALK],
        },
        [{"payload": {"from": {"user": {"id": k, "displayName": n}}, "ts": t, "text": x}} for k, n, t, x in TALK],
        [
            post | {"body": [{"type": "thinking", "text": "hm"}, {"type": "text", "text": post["body"]}]}
            for post in POSTS
        ],
        [POSTS[0] | {"replies": [POSTS[1] | {"replies": [POSTS[2]]}]}, POSTS[3]],
        [{"requester": SAID[0][0], "opened": SAID[0][1], "description": SAID[0][2], "notes": POSTS[1:]}],
        [{"requester": SAID[0][0], "description": SAID[0][2], "notes": POSTS}],
        {"rows": [{"who": name, "t": time, "m": text} for name, time, text in SAID]},
        {"first": POSTS[0], "parts": [post | {"body": f"<p>{post['body']}</p>"} for post in POSTS[1:]]},
        [{"sender": key, "accountName": name, "timestamp": time, "content": text} for key, name, time, text in TALK],
        [{"from": name, "at": time, "text" if key == "u17" else "reply": text} for key, name, time, text in TALK],
    ],
    ids=range(18),
)
def test_messages_are_found_wherever_they_lie(read, document):
    assert said(read(document)) == SAID


def test_the_object_around_a_list_is_its_conversation(read):
    result = read(THREADS)
    assert [(m.conversation_key, m.conversation_title) for m in result.messages[1:3]] == [
        ("named:0", "Kiln"),
        ("named:2", "Kiln"),
    ]
    assert (result.messages[0].fields["status"], result.guesses["records"]) == ("open", "data.threads.posts")


def test_a_post_is_a_message_though_it_has_no_writer_and_no_comments(read):
    result = read([{"text": "The rota is up", "comments": POSTS}, {"text": "We shut on Friday", "comments": []}])
    assert result.texts == ["The rota is up", *(text for _, _, text in SAID), "We shut on Friday"]


def test_a_second_list_of_messages_is_reported(read):
    result = read({"open": POSTS, "old": [{"sender": "Mei", "text": "It was lit"}]})
    assert (said(result), [one.where for one in result.skipped]) == (SAID, ["the list old"])


def test_the_user_can_choose_the_list_and_its_fields(read):
    document = {"drafts": [{"q": "Not sent at all", "z": 1}, {"q": "Nor this one", "z": 2}], "sent": POSTS}
    assert read(document).account.lists == [".", "drafts", "sent"]
    assert read(document, records="drafts", columns={"text": "q"}).texts == ["Not sent at all", "Nor this one"]
    assert "Choose one of: ., drafts, sent." in read(document, records="lost").error


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Sender,Recipient name,Nickname,Time,Text", "{key},Studio {key},{name},{time},{text}"),
        ("author_id,account_name,Time,Text", "{key},{name},{time},{text}"),
        ("From,Contact name,Time,Text", "{key}@example.invalid,{name},{time},{text}"),
        ("from,displayName,Time,Text", "live:{name[0]}.{name[1]},{name},{time},{text}"),
        ("speaker,speaker_name,time,text", "{key},{name},{time},{text}"),
    ],
)
def test_a_name_is_preferred_to_an_id_and_a_known_file_stays_known(read, header, row):
    result = read(table(header, row))
    assert said(result) == SAID
    by_id = read(table(header, row), columns={"speaker": "1"})
    assert [m.identity for m in result.messages] == [m.identity for m in by_id.messages]


def test_a_row_with_no_text_and_more_cells_than_headings_costs_only_itself(read):
    result = read("Sender,Message,Team\nInes,Who has the key?,A\nOlu,,A,x\nOlu,I have it,B\nInes,Thank you,A\n")
    assert (result.error, result.texts) == (None, ["Who has the key?", "I have it", "Thank you"])


def one_sided(heading, ours, theirs):
    rows = [f"{ours},,{text}" if key == "u17" else f"{theirs},{name},{text}" for key, name, _, text in TALK]
    return "\n".join([f"{heading},Sender,Text", *rows])


@pytest.mark.parametrize(
    ("heading", "ours", "theirs", "speaker"),
    [
        ("Direction", "Outgoing", "Incoming", "me"),
        ("is_from_me", "1", "0", "me"),
        ("Kind", "customer", "agent", "customer"),
        ("Visitor name", "Ines", "", "Ines"),
    ],
)
def test_the_side_without_a_speaker_is_named_by_another_column(read, heading, ours, theirs, speaker):
    assert [name for name, _, _ in said(read(one_sided(heading, ours, theirs)))] == [speaker, "Olu Marsh"] * 2


def test_a_contact_is_not_taken_to_have_written_what_was_sent_to_them(read):
    rows = "Olu,Sent,Who has the key?\nOlu,Received,I do.\nMei,Sent,Is it lit?\nMei,Received,Not yet.\n"
    assert [m.speaker for m in read(f"Name,Type,Message\n{rows}").messages] == ["me", "Olu", "me", "Mei"]
    assert read(f"Name,Type,Message\n{rows},Received,Wrong number\n").messages[-1].speaker is None
    assert [m.speaker for m in read(f"Sender,Status,Message\n{rows}").messages] == ["Olu", "Olu", "Mei", "Mei"]


def test_a_side_that_nothing_names_is_asked_about(read):
    content = one_sided("Leg", "A", "B")
    assert "One side of the chat has no name" in read(content).error
    assert read(content, columns={"other_speaker": "Leg"}).messages[0].speaker == "A"
    assert read(content, columns={"other_speaker": ""}).messages[0].speaker is None


def test_a_side_whose_words_lie_elsewhere_is_asked_about(read):
    records = [{"from": n, "at": t, **({"text": x} if k == "u17" else {"card": {"line": x}})} for k, n, t, x in TALK]
    result = read(records)
    assert (result.messages, "The rows of Olu Marsh" in result.error, "'card.line'" in result.error) == ([], True, True)
    assert said(read(records, columns={"other_text": "card.line"})) == SAID


def test_a_record_in_an_unknown_shape_is_not_called_blank(read):
    result = read(json_lines(*POSTS * 2, {"author": "Olu Marsh", "slides": [{"line": "The rota is up"}]}))
    assert [one.reason for one in result.skipped] == [
        "Its content is in a shape that is not known, under 'slides.line': The rota is up"
    ]


def test_a_list_of_turns_that_would_lose_a_side_is_refused(read):
    turns = [{"role": "user", "content": "High tide?"}, {"role": "assistant", "content": {"spoken": "At noon today."}}]
    content = json_lines(*[{"messages": turns}] * 2)
    assert "2 of its first 4 turns cannot be read" in read(content).error
    assert read(content, format="jsonl").texts == ["High tide?", "At noon today."] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table("sku,Product,Price", "{key},Blue glaze tub,4.50"), "ledger or a catalogue"),
        (table("Customer,Date,Product", "{name},{time},Blue glaze tub"), "names or labels"),
        (table("Date,Description,Amount", "{time},CARD PAYMENT TO KILN SUPPLIES LTD,4.50"), "names or labels"),
        (table("From,To,Text", "00:00:01,00:00:04,{text}"), "timings"),
        ([{"time": time, "level": "info", "msg": text} for _, time, text in SAID], "log"),
        ({"products": [{"name": name, "blurb": text} for name, _, text in SAID]}, "Nothing shows"),
        (json_lines(*POSTS) + '{"body": "cut sh\n' * 9, "9 of the first 13"),
    ],
    ids=["catalogue", "orders", "ledger", "timings", "log", "products", "mostly damaged"],
)
def test_what_is_no_chat_is_refused_with_its_cause_until_the_user_insists(read, content, cause):
    result = read(content)
    assert result.messages == []
    assert cause in result.error
    assert len(read(content, format=result.format).messages) == 4


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (table("author_id,Time,Text", "{key},{time},{text}"), 4),
        ("Product,Comment\n" + "The large blue glaze tub,\n" * 5 + "A small kiln shelf,It came cracked\n", 1),
        ("Author,Text\nInes,Fine\n,Too hot\n,Good\nOlu,Loud\nMei,Slow\n", 5),
        ("Author,Text,Event\nInes,Hi,\nsystem,,Status changed to open\nOlu,Yes,\nsystem,,Status changed to done\n", 2),
    ],
    ids=["ids alone", "optional comments", "some unsigned", "events"],
)
def test_tables_with_gaps_are_read(read, content, count):
    assert len(said(read(content))) == count


def test_a_rare_delimiter_and_blank_columns_without_end(read):
    tildes = "".join(
        f"{time.replace('-', '').replace(':', '')}~{key}~{name}~{text}\n" for key, name, time, text in TALK
    )
    assert said(read(tildes)) == SAID
    assert {message.conversation_title for message in read(tildes).messages} == {"chat"}
    assert said(read(table("From,Time,Text", "{name},{time},{text}").replace("\n", "," * 6000 + "\n"))) == SAID


def test_too_many_columns_are_refused(read):
    header = ",".join(["text", *(f"c{number}" for number in range(limits.MAX_COLUMNS))])
    assert "over 5,000 columns" in read(f"{header}\nhello there{',1' * limits.MAX_COLUMNS}\n").error

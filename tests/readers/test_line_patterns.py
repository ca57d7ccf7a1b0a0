import pytest

from tests.readers.samples import read_one

TALK = [
    ("Ines Okafor", "09:05", "Who has the key to the kiln room?"),
    ("Olu", "09:12", "I do, and it opens at 10:30\nNote: it sticks"),
    ("Ines Okafor", "09:19", "Bring it along - and the cones"),
    ("Mei-Lin", "09:26", "Thanks"),
    ("Olu", "09:33", "Will do."),
]
SAID = [(name, text) for name, _, text in TALK]
TIMES = [f"2025-03-14T{clock}:00" for _, clock, _ in TALK]


def written(layout, talk=TALK):
    return "".join(
        layout.format(name=name, clock=clock, time=f"2025-03-14 {clock}", text=text, number=number) + "\n"
        for number, (name, clock, text) in enumerate(talk, 1)
    )


DAMAGE_SAMPLES = {"pattern": written("{name} [{time}]\n{text}\n").encode()}


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: read_one(tmp_path / "chat.txt", content, **options)


def said(result):
    assert result.error is None
    return [(message.speaker, message.text) for message in result.messages]


@pytest.mark.parametrize(
    "layout",
    [
        "{time}; {name}: {text}",
        "{time};{name}: {text}",
        "14.03.2025 - {clock}:00; {name}: {text}",
        "{time}, {name}: {text}",
        "{time} >> {name}: {text}",
        "14/03/2025 | {clock} | {name}: {text}",
        "\x1b[1;32m{time}\x1b[0m \x1b[34m{name}\x1b[0m: {text}\x1b[K",
        "{time}:00 From {name} to Everyone:\n{text}\n",
        "{time} - {name} - {text}",
        "[{time}] {name} > {text}",
        "{time} [{name}] {text}",
        "{name} @ {time} :: {text}",
        "{name} ({time}) {text}",
        "{name} {time}: {text}",
        "On {time}, {name} wrote:\n{text}\n",
        "{name}  {time}\n{text}\n",
        "{name} — {time}\n{text}",
        "### {name} ({time})\n\n{text}\n\n---\n",
        "=== {time} | {name} ===\n{text}",
        "{time}\n{name}\n{text}\n",
        "{time} {name}(1234567)\n{text}\n",
        "{name}\nMarch 14, 2025 at {clock} AM\n{text}\n",
        "{time}\n{name}: {text}\n",
        "Sender: {name}\nSent: {time}\nChannel type: web\nMessage: {text}\n-----",
    ],
)
def test_a_regular_layout_is_worked_out(read, layout):
    result = read(written(layout))
    assert (said(result), result.times) == (SAID, TIMES)


@pytest.mark.parametrize("layout", ["<{name}> {text}", "{name}> {text}", "[{name}] {text}", "## {name}\n\n{text}\n"])
def test_a_layout_without_times_is_worked_out(read, layout):
    result = read(written(layout))
    assert said(result) == SAID
    assert "{speaker}" in result.guesses["pattern"]


def test_a_surname_may_come_first(read):
    talk = [(f"{'Okafor' if 'Ines' in name else 'Marsh'}, {name.split()[0]}", *rest) for name, *rest in TALK]
    assert said(read(written("{name}   {clock}\n{text}\n", talk))) == [(name, text) for name, _, text in talk]


def test_labels_in_an_answer_do_not_outvote_the_headings_of_the_turns(read):
    answer = "**Speed:** slow to heat\n**Comfort:** it is quiet\n**Speed:** quick to cool\n**Comfort:** it smells"
    assert said(read(f"## User\nCompare them\n## Assistant\n{answer}\n")) == [
        ("User", "Compare them"),
        ("Assistant", answer),
    ]


def test_a_pasted_chat_stays_in_its_turn(read):
    pasted = written("<{name}> {text}").strip()
    assert said(read(f"User: Sum this up\n{pasted}\nAssistant: A key is found.\n"))[0] == (
        "User",
        f"Sum this up\n{pasted}",
    )


def test_the_user_can_give_the_pattern(read):
    content = written("msg {number} in kiln (urgent) by {name} on 14/03/2025 at {clock} => {text}")
    result = read(content, pattern="msg {id} in {conversation} ({level}) by {speaker} on {date} at {time} => {text}")
    assert (said(result), result.times) == (SAID, TIMES)
    last = result.messages[-1]
    assert (last.source_id, last.conversation_title, last.fields) == ("5", "kiln", {"level": "urgent"})


def test_a_pattern_needs_no_speaker(read):
    result = read("2025-03-14 09:05 Lit it\nat last\n2025-03-15 10:00 Cooled\n", pattern="{time} {text}")
    assert (said(result), result.times[1]) == ([(None, "Lit it\nat last"), (None, "Cooled")], "2025-03-15T10:00:00")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("{text}", "no {speaker} or {time}"), ("{speaker} {speaker}", "each once"), ("(.*)+ {speaker}", "No line fits")],
)
def test_a_bad_pattern_names_its_cause(read, pattern, cause):
    assert cause in read(written("{name}> {text}"), pattern=pattern).error


def test_a_doubtful_layout_is_put_to_the_user(read):
    content = written("{time} {name} {text}", [(name.split()[0], *rest) for name, *rest in TALK[:3]] * 2)
    result = read(content)
    assert (result.messages, result.account.patterns) == ([], ["{time} {speaker} {text}"])
    assert "Ines, Olu" in result.error
    assert said(read(content, pattern=result.account.patterns[0]))[0] == ("Ines", TALK[0][2])


@pytest.mark.parametrize(
    "header",
    [
        "Attendees:\nInes Okafor - Studio manager\nOlu - Potter\n\n",
        "Speakers:\nInes Okafor - Studio manager\nOlu - Potter\nGuests:\nTam Reyes – Buyer\n",
        "Kiln meeting\nInes Okafor - Manager: North studio\nOlu - Potter: Stoneware\n",
        "Date: 14 March\nParticipants\nInes Okafor: Studio manager\nTam Reyes: Buyer\n\n",
        "Ines Okafor - Studio manager\nOlu - Potter\nMei-Lin - Glazer\n",
        "Olu Marsh - Potter: Stoneware\nTam Reyes - Buyer: North\n\n",
    ],
)
def test_a_list_of_attendees_is_no_part_of_the_talk(read, header):
    assert said(read(header + written("{name}: {text}"))) == SAID


def test_a_job_title_after_each_name_is_a_column(read):
    result = read("Participants\nInes Okafor - Potter\nOlu - Potter\n\n" + written("{name} - Potter\n{text}\n"))
    assert (said(result), result.messages[0].fields) == (SAID, {"role": "Potter"})


def test_a_heading_gives_the_day_of_the_times_below_it(read):
    days = [f"--- Friday, March {day}, 2025 ---\n" + written("[{name}] [{clock}] {text}") for day in (14, 21)]
    result = read("".join(days))
    assert (said(result), result.times) == (SAID * 2, TIMES + [time.replace("-14T", "-21T") for time in TIMES])


def test_titles_may_be_part_of_the_speakers(read):
    content = "Ines - Manager: Hello\nOlu - Potter: Good morning\nInes - Manager: Shall we start\n"
    assert [speaker for speaker, _ in said(read(content))] == ["Ines - Manager", "Olu - Potter", "Ines - Manager"]


def test_the_fields_above_each_chat_are_not_speakers(read):
    chat = "Ticket: {0}\nQueue: billing\nScore: {0}\nInes: Order {0} is late\nOlu: Sorry about {0}\n\n"
    assert {speaker for speaker, _ in said(read("".join(map(chat.format, range(3)))))} == {"Ines", "Olu"}


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        (
            "#{number}\nReceived: by host{number}\nMIME-Version: 1.0\nX-Spam: {number}\nContent-Type: text/plain\n",
            "fields",
        ),
        ("Name: {name}\nPhone: 555 010{number}\nStudio: North {number}\nFavourite glaze: the blue one\n", "fields"),
        ("0:00:0{number}.000,0:00:0{number}.900\n{text}\n", "timings"),
        ("{time}:00 INFO worker: took job {number}\n{time}:01 WARN store: it is slow", "log"),
        ("[{time}:00] db.INFO: took job {number}", "log"),
        ("{time}:00 worker: job={number} status=ok", "log"),
        (
            "java.io.IOException: no disk\n at kiln.Log.write(Log.java:{number})\n at kiln.Main.run(Main.java:9)",
            "trace",
        ),
        ("```json\n[{number}]\n```", "fence"),
        ("Mar 14 {clock}:00 kiln sshd[41{number}]: session opened", "log"),
        ("9f2c{number}e77-41aa: checked and passed\n9f2c{number}e78-41ab: held back", "an id"),
        ("UEsDBBQAAAAIAGx3c1kAAAAAAAAAAAAAAAAJAAAAZGF0YS5qc29u{number}q1ZKy0xRslIyNDJW0lFKSS0", "few words"),
    ],
)
def test_what_is_no_chat_is_refused_with_its_cause_until_the_format_is_named(read, layout, cause):
    result = read(written(layout))
    assert result.messages == []
    assert cause in result.error
    assert read(written(layout), format="plain").messages


@pytest.mark.parametrize(
    "content",
    [
        "09:00 Talk\nGlazes.\n10:00 Break\nIn the yard.\n11:00 Talk\nKilns.\n12:00 Break\nLunch is served.\n",
        written("{time} Went to the studio, and fired load {number}"),
        "".join(f"# Bowl {n}\n## Ingredients\nClay and water.\n## Method\nThrow it.\n" for n in range(4)),
        "Ines Okafor - Studio manager\nOlu - Potter\nMei-Lin - Glazer\n\nThey met and agreed on a rota.\n",
        "Name: Ines\nPhone: 0100\nStudio: North\n",
        "Name: kiln\nHome-Page: none yet\nLicense-File: see below\nBuild-Tool: make it\nTag: a b\nTag: c d\n\n"
        + "It fires pots.\n" * 9,
        "host: db1\nport: 5432\nuser: admin\ntimeout: 30\n",
        "窯の温度は千二百度まで上げます。" * 30,
    ],
)
def test_documents_stay_documents(read, content):
    assert {speaker for speaker, _ in said(read(content))} == {None}


@pytest.mark.parametrize(
    ("content", "speakers"),
    [
        (
            "Date: 1 May\nMei-Lin: Hi\nJean-Luc: Yes\nAnne-Marie: No\nMei-Lin: Oh\n",
            {"Mei-Lin", "Jean-Luc", "Anne-Marie"},
        ),
        ("In-soo: Hi\nUser-2: Yes\nIn-soo: No\nUser-2: Oh\n", {"In-soo", "User-2"}),
        (written("{time}:00 {name}: ERROR {number} again"), {"Ines Okafor", "Olu", "Mei-Lin"}),
        (written("[{time}] {name}: try a={number} b=2"), {"Ines Okafor", "Olu", "Mei-Lin"}),
        ("Ines: 12\nOlu: 14\nInes: 15\nOlu: 20\n", {"Ines", "Olu"}),
        ("Teacher: Who knows?\nPupil: I do\nTeacher: Go on\nPupil: Twelve\n", {"Teacher", "Pupil"}),
        ("P01: It was fine\nP02: Not for me\nP01: Why not?\nP03: Too hot\n", {"P01", "P02", "P03"}),
        (
            "Customer: it fails\n" + written("{time}:00 ERROR disk {number}") + "Agent: restart it\n",
            {"Customer", "Agent"},
        ),
    ],
)
def test_chats_that_resemble_nonsense_are_read(read, content, speakers):
    assert {speaker for speaker, _ in said(read(content))} == speakers

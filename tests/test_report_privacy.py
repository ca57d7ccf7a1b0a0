"""What a report must not hold: messages that it does not cite, and what was blacked out."""

import json
import re
from itertools import pairwise

import pytest

from memory_core import Memory, Trace
from memory_core.ask.trace import Hop, Step
from memory_core.graph.nodes import Node
from memory_core.reports import SUFFIXES, export
from memory_core.reports.cited import CHANGED_LATER, NOT_CITED, cited_only
from memory_core.reports.hiding import Hidden
from memory_core.reports.redaction import redacted
from tests import outcomes
from tests.archives import ENCODERS, write_chat
from tests.scripted import ScriptedModel
from tests.upkeep.contents import run

TURNS = [
    ("2025-01-06T09:00", "Hana Sato", "The plumber is on 07700900123, or write to hana.sato@example.com."),
    ("2025-01-06T09:01", "Will Long", "The clinic confirmed my lymphoma. I will call the plumber later."),
    ("2025-01-06T09:02", "Will Long", "Thanks, Hana. The plumber charged £1,245.14."),
    ("2025-01-07T09:00", "Blossom", "Ask SATO about the plumber: +44 (0)7700 900 123."),
    *((f"2025-02-0{n}T09:00", "Will Long", f"Shop: Chemist\nItem: tablet{n}\nTotal: ${n}7.50") for n in range(1, 9)),
]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THREADBACK_HOME", str(folder / "home"))
        with Memory(folder / "archive", _encoders=ENCODERS) as memory:
            memory.ingest(write_chat(folder / "chat.jsonl", TURNS))
            memory.merge_names("Blossom", "Hana Sato")
            yield memory


def reports(memory, trace, **options):
    """Without the timings, whose sixteen digits now and then spell part of a phone number."""
    text = "\n".join(memory.export(trace.id, format, **options).decode() for format in SUFFIXES)
    return re.sub(r'"seconds": [\d.e-]+', '"seconds": 0', text)


def test_a_report_holds_only_what_is_cited_unless_the_rest_is_asked_for(clinic):
    trace = clinic.ask("What is the plumber's number?", model=ScriptedModel("It is 07700900123 [m1]."))
    cited = reports(clinic, trace)
    assert ("The plumber is on 07700900123" in cited, re.search("(?i)lymphoma|charged|chemist", cited)) == (True, None)
    assert "that the answer does not cite" in cited
    assert all(b"lymphoma" in clinic.export(trace.id, format, uncited=True) for format in SUFFIXES)


def test_a_report_without_an_answer_holds_no_passage(clinic):
    trace = outcomes.unsure(clinic)
    assert re.search("lymphoma|charged|Pepper", reports(clinic, trace)) is None


def test_what_a_model_read_or_repeated_of_other_messages_is_left_out(clinic):
    trace = outcomes.saved(clinic, "Who charged?", [2, 3], answer="The plumber [2]", answer_kind="model", citations=[2])
    search, uncited, cited = (node.id for node in trace.nodes[1:])
    trace.nodes.append(Node(id="search:lymphoma", kind="search", label="lymphoma"))
    route = [search, uncited, "search:lymphoma", cited]
    told = {"reason": "Will has lymphoma.", "summary": "1 message on lymphoma", "result": TURNS[1][2]}
    hops = [Hop(source=source, target=target) for source, target in pairwise(route)]
    arguments = {"query": "lymphoma", "where": [{"value": "clinic"}, {"value": "plumber"}]}
    trace.steps.append(Step(tool="search", arguments=arguments, seconds=0, call=0, hops=hops, **told))
    trace.evidence[1].superseded = ["fee “£1,245.14” was superseded by “£77” (9 May 2025)"]
    assert re.search("lymphoma|clinic|£77", "".join(export(trace, f, bytes).decode() for f in SUFFIXES)) is None
    cut = Trace.model_validate_json(export(trace, "json", bytes))
    assert (cut.answer, cut.citations, cut.evidence[0].superseded) == ("The plumber [1]", [1], [CHANGED_LATER])
    assert (len(cut.steps[1].hops), cut.nodes[2].label) == (3, NOT_CITED)
    assert cut.steps[1].arguments["where"][1] == {"value": "plumber"}


def test_a_figure_s_report_has_the_figure_and_only_the_cited_rows(clinic):
    total, count = clinic.ask("What is the sum of total?"), clinic.ask("How many messages are there?", evidence=1)
    cited = {item.text.split()[3] for item in cited_only(total).evidence}
    text = reports(clinic, total)
    assert (total.value, len(cited), set(re.findall(r"tablet\d", text))) == (420, 5, cited)
    assert "5 of the 8 rows are here" in text
    assert len(set(re.findall(r"[1-8]7\.5", text))) == 5
    assert (count.value, "lymphoma" in reports(clinic, count)) == (12, False)


def test_a_name_goes_with_its_parts_and_aliases_and_a_number_in_every_form(clinic):
    trace = clinic.ask("What did Hana say of the plumber?", model=ScriptedModel("Call 07700-900123 [m1][m3][m4]."))
    text = reports(clinic, trace, redact=["hana sato", "07700 900123"], uncited=True)
    assert re.search(r"(?i)hana|sato|blossom|7700|900.?123", text) is None
    assert "<title>What did ████ say of the plumber?</title>" in text
    assert "£1,245.14" in text


@pytest.mark.parametrize(
    ("typed", "written", "left"),
    [
        ("07700 900123", "on 07700900123, +447700900123 or 0044 7700-900-123", "on , or"),
        ("+44 7700 900123", "(07700) 900.123 or 900123 or ０７７００９００１２３です", "or or です"),
        ("07700 900123", "not 07700 900456, but 07700 90…", "not 07700 900456, but …"),
        ("GB29NWBK60161331926819", "to gb29 nwbk 6016 1331 9268 19.", "to ."),
        ("1245.14", "£1,245.14 of 245", "£ of 245"),
        ("Hana Sato", "Sato, HANA's hanasato92 hsato@x.org Hana_Sato.png Hanah", ", 's 92 @x.org _.png Hanah"),
        ("Hana", "Blossom, or Ms Sato, likes blossom", ", or Ms , likes blossom"),
        ("Will Long", "Will will be long, Mr Long", "will be long, Mr"),
        ("Dr Anna-Lena Öst", "Dr Ost and Lena", "Dr and"),
        ("森川誠", "森川さんです", "さんです"),
    ],
)
def test_what_is_typed_is_found_however_it_is_written(clinic, typed, written, left):
    assert remaining(written, clinic.answers.hidden([typed])) == left


def test_all_contacts_go_and_days_times_and_amounts_stay():
    kept = "2025-01-06 09:00:00 12/03/2025 3.4.25 2019-2021 $1234567 or 12345.67 1,234,567 ZX-4417"
    contacts = (
        "+1 (415) 555-0132, 06.12.34.56.78, 090-1234-5678, 555 0132, +49 30 1234.56, o'b+x@mail.example.co.uk, 07700 9…"
    )
    assert remaining(f"{kept}, {contacts}", Hidden(contacts=True)) == f"{kept}, , , , , , , …"


def remaining(text, hidden):
    return " ".join(redacted(Node(id="", kind="cue", label=text), hidden).label.replace("█", "").split())


def test_a_hidden_figure_is_in_no_number_or_chart(clinic):
    total = clinic.ask("What is the sum of total?")
    saved = json.loads(clinic.export(total.id, "json", redact=["420", "87.50"], uncited=True))
    assert (len(total.computations[0].charts), saved["computations"][0]["charts"], saved["value"]) == (1, [], None)


@pytest.mark.usefixtures("stand_in_models")
def test_the_command_takes_the_same_choices(clinic):
    trace = clinic.ask("Who is the plumber?", model=ScriptedModel("Call 07700900123 [m1]."))
    command = ["export", trace.id, "--archive", clinic.engine.archive.folder, "--format=markdown"]
    plain, changed = run(*command).stdout, run(*command, "--uncited", "--redact-contacts").stdout
    assert [(word in plain, word in changed) for word in ("lymphoma", "7700", "example.com")] == [
        (False, True),
        (True, False),
        (True, False),
    ]

"""An answer, "not sure" and nothing, on the command line and in each export."""

import csv
import io
import re

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from memory_core import Filters, Memory
from memory_core.ask.trace import Hop, Statement
from memory_core.evaluation.scoring import bare_answer
from memory_core.graph.nodes import QUESTION, Node
from memory_core.reports import SUFFIXES, export
from memory_core.reports.hiding import Hidden
from memory_core.reports.hop_layout import answer_path
from memory_core.reports.hops import hops_html
from memory_core.reports.outcome import outcome_text
from memory_core.upkeep.restore import restore
from tests import outcomes
from tests.archives import ENCODERS, FLAT
from tests.released.make import HERE
from tests.upkeep.contents import run

BAIT = "<img src=x> ![a](http://x/b) *b*"


@pytest.fixture(autouse=True)
def flat(add):
    add(*FLAT, quick=True)


def report(trace):
    return LexborHTMLParser(export(trace, "html", bytes, uncited=True).decode())


def markdown(trace):
    return LexborHTMLParser(MarkdownIt("commonmark").render(export(trace, "markdown", bytes, uncited=True).decode()))


def sheet(trace):
    return list(csv.DictReader(io.StringIO(export(trace, "csv", bytes, uncited=True).decode("utf-8-sig"))))


def words_of(page, selector):
    return [element.text() for element in page.css(selector)]


@pytest.fixture
def printed(memory, monkeypatch, stand_in_models):
    def printed(trace):
        monkeypatch.setattr(Memory, "ask", lambda *_, **__: trace)
        return run("ask", trace.question, "--archive", memory.engine.archive.folder).stdout

    return printed


def test_an_answer_is_a_few_words_then_its_sentence_then_what_differs(memory, printed):
    trace = outcomes.changed(memory)
    assert (
        "Answer:\ncedar-902\n  “The wifi password is now cedar-902.” [1] Marek, 9 May 2025\n\n"
        "Earlier: walnut-77\n  “The wifi password is walnut-77.” [2] Ines Rocha, 11 Feb 2025\n"
    ) in printed(trace)
    page = report(trace)
    assert words_of(page, ".tb-answer .tb-words, .tb-answer mark") == ["cedar-902"] * 2
    assert words_of(page, ".tb-aside .tb-label, .tb-aside .tb-words") == ["Earlier", "walnut-77"]
    assert "99% sure" in page.text()
    page = markdown(trace)
    assert (words_of(page, "h2")[0], words_of(page, "strong")[0]) == ("Answer", "cedar-902")
    assert words_of(page, "blockquote p")[0].startswith("Earlier: walnut-77")
    assert [(row["outcome"], row["answer"]) for row in sheet(trace)][:2] == [("answer", "cedar-902"), ("answer", "")]
    # A program may read the columns by their places, so new ones go last.
    assert list(sheet(trace)[0])[:3] + list(sheet(trace)[0])[11:] == [
        "number",
        "cited",
        "id",
        "line",
        "outcome",
        "answer",
    ]


def test_each_item_of_a_list_is_cited(memory, printed):
    trace = outcomes.listed(memory)
    assert re.findall(r"(?m)^- (\w+)\n  “.*” \[(\d)\]", printed(trace)) == [("Porto", "1"), ("Lisbon", "2")]
    assert words_of(report(trace), ".tb-list .tb-words, .tb-list a") == ["Porto", "1", "Lisbon", "2"]
    assert words_of(markdown(trace), "li strong") == ["Porto", "Lisbon"]


def test_when_not_sure_no_passage_takes_the_answer_s_place(memory, printed):
    trace = outcomes.unsure(memory)
    above, passages = printed(trace).split("Closest passages:")
    assert ("Not sure. No message says so plainly." in above, "Pepper" in above) == (True, False)
    assert re.findall(r"\[(\d)\]", passages) == ["2", "1"]
    page = report(trace)
    assert "Pepper" not in page.css_first(".tb-card-not_sure").text()
    assert not page.css(".tb-answer, .tb-cite, .tb-path, .tb-cited")
    assert words_of(page, ".tb-outcome") + words_of(page, "h2")[:1] == ["Not sure", "Closest passages"]
    assert "31%" not in page.text()
    assert words_of(markdown(trace), "h2")[:2] == ["Not sure", "Closest passages"]
    assert {(row["outcome"], row["cited"], row["answer"]) for row in sheet(trace)} == {("not_sure", "no", "")}


def test_nothing_is_said_to_be_nothing(memory, printed):
    trace = outcomes.nothing(memory)
    assert "Nothing found. No message mentions that." in printed(trace)
    assert words_of(report(trace), ".tb-card-nothing .tb-outcome") == ["Nothing found"]
    assert words_of(markdown(trace), "h2")[0] == "Nothing found"


def test_the_turns_of_an_exchange_stand_together_and_in_order(memory):
    cards = report(outcomes.changed(memory)).css(".card:has(.turn)")
    assert [[turn.id[-1] for turn in card.css(".turn")] for card in cards] == [["4", "1"], ["2"], ["3"]]


def test_an_answer_saved_without_statements_shows_as_it_was_written(memory, printed):
    answer = "“Pepper, obviously.” [1]"
    trace = outcomes.saved(memory, "The kitten?", [3, 2], answer=answer, answer_kind="quotation", citations=[1])
    assert f"Answer:\n{answer}" in printed(trace)
    assert words_of(report(trace), ".tb-answer") == ["“Pepper, obviously.”\xa01"]
    assert len(report(trace).css(".turn")) == 2
    assert answer in markdown(trace).text()


def test_what_a_released_version_saved_is_still_shown(tmp_path):
    restore(HERE / "0.1.0.zip", tmp_path / "old")
    with Memory(tmp_path / "old", _encoders=ENCODERS) as old:
        traces = [trace for past in old.history() if (trace := old.trace(past.id)).found]
        pages = [LexborHTMLParser(old.export(trace.id, uncited=True).decode()) for trace in traces]
    assert traces
    for trace, page in zip(traces, pages, strict=True):
        assert trace.answer.split("[")[0].splitlines()[0].strip() in page.css_first(".tb-card-answer").text()
        assert len(page.css(".tb-node")) == len(trace.nodes)


def test_only_the_answering_words_are_scored(memory):
    assert [bare_answer(make(memory)) for make in (outcomes.changed, outcomes.listed)] == ["cedar-902", "Porto, Lisbon"]
    assert "Pepper" not in bare_answer(outcomes.unsure(memory))


def test_a_statement_stays_text(memory):
    trace = outcomes.changed(memory)
    trace.statements = [
        Statement(role=role, label=BAIT, words=BAIT, sentence=f"So {BAIT}", citation=1) for role in ("answer", "other")
    ]
    for page in (report(trace), markdown(trace)):
        assert (page.css("img, em"), f"So {BAIT}" in page.text()) == ([], True)


@pytest.mark.parametrize("format", SUFFIXES)
def test_redaction_covers_an_answer_that_is_only_part_of_what_is_hidden(memory, format):
    trace = outcomes.changed(memory)
    trace.statements[0].words, trace.answer = "cedar", "cedar [1]"
    exported = export(trace, format, bytes, Hidden(("cedar-902", "walnut-77", "answer", "other"))).decode()
    assert ("█████" in exported, re.search("cedar|walnut", exported)) == (True, None)


def test_forgetting_reaches_words_that_only_a_statement_holds(memory):
    statement = Statement(role="step", sentence=FLAT[7][2], citation=1)
    kept, quoting = outcomes.changed(memory), outcomes.saved(memory, "Who?", [1], statements=[statement])
    memory.forget(message=8)
    assert memory.trace(kept.id).statements == kept.statements
    assert (memory.trace(quoting.id).forgotten, memory.trace(quoting.id).statements) == (True, [])


def test_only_the_path_to_the_answer_is_bold_and_messages_say_who_spoke(memory):
    trace = outcomes.changed(memory)
    trace.nodes.append(Node(id="cue:1", kind="cue", label="parcel"))
    parcel = next(node for node in trace.nodes if node.message_id == 7)
    trace.steps[0].hops += [Hop(source=QUESTION.id, target="cue:1"), Hop(source="cue:1", target=parcel.id)]
    drawing = LexborHTMLParser(hops_html(trace, linked=False))
    assert words_of(drawing, ".tb-path .tb-who") == ["[1] Marek, 9 May 2025", "[2] Ines Rocha, 11 Feb 2025"]
    assert words_of(drawing, ".tb-faint text")[:2] == ["[3] Marek, 20 Mar 2025", "My parcel ZX-4417 is late again."]
    assert words_of(drawing, ".tb-faint text")[-1] == "parcel"
    assert [len(drawing.css(f".tb-hop.tb-{weight}")) for weight in ("path", "faint")] == [3, 4]


def test_of_the_routes_to_an_answer_the_one_through_the_step_before_is_bold(memory):
    told = [Statement(sentence=FLAT[7][2], citation=1), Statement(role="step", sentence=FLAT[3][2], citation=2)]
    trace = outcomes.saved(memory, "Where?", [8, 4], answer_kind="quotation", citations=[1, 2], statements=told)
    question, search, retired, repaired = (node.id for node in trace.nodes)
    route = [(question, search), (search, repaired), (repaired, "Yusuf"), ("Yusuf", retired)]
    others = [(search, retired), (question, "boiler"), ("boiler", repaired), (retired, "Yusuf"), ("Yusuf", repaired)]
    assert answer_path(trace, route + others) == set(route)


def test_no_answer_is_said_once_and_all_of_a_small_archive_is_no_selection(memory, add):
    add(("2025-01-01T10:00", "Ana", "The boiler is awful"), ("2025-01-01T10:05", "Ben", "I complained about it"))
    scan, priced = memory.ask("How many complaints were there?"), memory.ask("Boiler?", method="full-context")
    assert outcome_text(scan).startswith("No answer. This needs every")
    assert outcome_text(priced).startswith("No answer. Full-context needs a model.")
    few = memory.ask("Who complained about the boiler?", filters=Filters(speakers=["Ana", "Ben"]))
    assert few.coverage == "Searched all 2 messages within the filters."

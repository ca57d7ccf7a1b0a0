import pytest

from tests.archives import id_of, texts
from tests.readers.samples import json_lines, write

ASKED, ANSWERED = "Which caterer are we booking for the offsite?", "Olive and Fig, signed this morning."


def turn(id_, day, text, reply_to=None, conversation="Team"):
    time = f"2025-03-{day:02}T10:00"
    return {"id": id_, "conversation": conversation, "time": time, "speaker": "Ana", "text": text, "reply_to": reply_to}


@pytest.fixture
def threaded(memory, tmp_path):
    """The reply comes weeks later, and is imported before its question."""
    chatter = [turn(f"c{n}", 2 + n % 20, f"Standup remark number {n}.") for n in range(60)]
    elsewhere = turn("x", 9, "Wrong room.", reply_to="q", conversation="Other")
    memory.ingest(write(tmp_path / "later.jsonl", json_lines(turn("a", 28, ANSWERED, reply_to="q"), elsewhere)))
    memory.ingest(write(tmp_path / "first.jsonl", json_lines(turn("q", 1, ASKED), *sorted(chatter, key=str))))
    return memory


def test_a_distant_reply_is_found_through_its_question(threaded):
    assert set(texts(threaded.ask("Which caterer is booked for the offsite?", evidence=2))) == {ASKED, ANSWERED}


def test_a_message_opens_beside_its_thread_in_its_own_conversation(threaded):
    around_reply = threaded.context(id_of(threaded, "Olive and Fig"))
    assert (around_reply[0].text, around_reply[-1].reply_to) == (ASKED, "q")
    around_question = [message.text for message in threaded.context(id_of(threaded, "Which caterer"))]
    assert around_question[-1] == ANSWERED
    assert "Wrong room." not in around_question

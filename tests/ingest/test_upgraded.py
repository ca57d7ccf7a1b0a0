"""An archive that version 0.1.0 filled takes later exports without doubling.

`filled-by-0.1.0.zip` is that version's backup of an archive that imported `EARLIER`, one file at a time, and
`repeated-by-0.1.0.zip` of one that imported `REPEATED`.
"""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from memory_core import Memory
from memory_core.upkeep.forgetting import Wish
from memory_core.upkeep.restore import restore
from tests.archives import ENCODERS, screenshot
from tests.ingest.exports import (
    START,
    TIMED,
    UNTIMED,
    chats,
    earlier,
    log,
    store,
    table,
    talk,
    telegram,
    texts_of,
    transcript,
    whatsapp,
)
from tests.ingest.test_identity import DAY_FIRST, FIRSTS, THANKS

TALKS = {app: talk(9, app.__name__, START + timedelta(days=3 * n)) for n, app in enumerate([*TIMED, *UNTIMED])}
TRIP, CHOIR, ZONED = talk(3, "hotel"), talk(7, "choir"), talk(6, "zone", START + timedelta(days=60))
EDITED = [TRIP[0].reworded("The hotel is number 400"), *TRIP[1:]]
EARLIER = [
    *((app(chat[:6]), {}) for app, chat in TALKS.items()),
    (telegram(TRIP, "Trip"), {}),
    (telegram(EDITED, "Trip"), {}),
    (log(FIRSTS, "meter", DAY_FIRST), {}),
    (("old.txt", whatsapp(CHOIR[:5])[1]), {}),
    (("new.txt", whatsapp(CHOIR[2:])[1]), {}),
    (log(ZONED[:4], "zoned"), {"time_zone": "Asia/Tokyo"}),
]

BURST = talk(3, "burst", step=timedelta(0)) + talk(6, "calm", START + timedelta(hours=1))[3:]
CUT, CALL, APART = talk(6, "cut"), talk(6, "call"), talk(4, "apart", names=("Cy", "Di"))
EARLY = talk(4, "early", datetime(2026, 4, 2, 9), timedelta(hours=1), ("Ed", "Flo"))
CLAIMS = [(f"CL-{(m.id + 2) // 3}", m.time, m.speaker, m.text) for m in talk(12, "claim", step=timedelta(minutes=5))]
PAIRS = {  # An older file, and a later one whose duplicates cannot be told by its first and last times.
    "starts within a minute": (whatsapp(BURST[:5]), whatsapp(BURST[1:]), BURST[1:]),
    "lacks a deleted message": (telegram(CUT[:5]), telegram([*CUT[1:3], *CUT[4:]]), [*CUT[1:3], *CUT[4:]]),
    "has no times": (transcript(CALL), transcript(CALL[:4]), CALL[:4]),
    "has its dates turned": (whatsapp(EARLY), whatsapp(EARLY[1:], form="%m/%d/%Y, %H:%M"), EARLY[1:]),
}
REPEATED = [
    ("apart.txt", whatsapp(APART)[1]),
    *(
        (f"{age} {case}{Path(file[0]).suffix}", file[1])
        for case, pair in PAIRS.items()
        for age, file in zip(("old", "new"), pair, strict=False)
    ),
    *(
        (name, screenshot(words))
        for name, words in [("bill.png", "Bill"), ("bill.png", "Bill"), ("a.png", "Map"), ("b.png", "Map")]
    ),
    ("claims.csv", table("Claim,time,Author,Note", CLAIMS)),
]


@pytest.fixture
def upgraded(backend, tmp_path, request):
    restore(Path(__file__).with_name(f"{getattr(request, 'param', 'filled')}-by-0.1.0.zip"), tmp_path / "archive")
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as memory:
        yield memory


def test_later_exports_add_only_what_is_new_and_mend_the_rest(upgraded):
    assert upgraded.forgetting.preview(Wish(source="old.txt")).what.endswith("with 2 messages")
    for app, chat in TALKS.items():
        assert [store(upgraded, app(part)).added for part in (chat[:6], chat[2:])] == [0, 3], app.__name__
    store(upgraded, telegram(EDITED, "Trip"), log([*FIRSTS, THANKS], "meter", DAY_FIRST), log(ZONED[2:], "zoned"))
    assert chats(upgraded) == texts_of(*TALKS.values(), EDITED, CHOIR, ZONED, [*FIRSTS, THANKS])
    assert earlier(upgraded) == [[TRIP[0].text]]
    assert [(said.text, said.time) for said in [*FIRSTS, THANKS]] in chats(upgraded, "text", "time")
    assert upgraded.status().partial_files == []


@pytest.mark.parametrize("upgraded", ["repeated"], indirect=True)
def test_forgetting_an_older_file_takes_nothing_that_a_later_one_may_have(upgraded):
    for (name, _), (*_, later) in zip(REPEATED[1::2], PAIRS.values(), strict=False):
        notes = upgraded.forget(source=name).notes
        assert "so all stay that they may have" in notes[1]
        assert any({said.text for said in later} <= set(chat) for chat in chats(upgraded)), name
    assert CUT[0].text not in str(chats(upgraded))
    assert upgraded.forgetting.preview(Wish(source="apart.txt")).what.endswith("with 4 messages")
    first, _, _ = upgraded.forgetting.namesakes("bill.png")
    assert upgraded.forgetting.preview(Wish(source=first)).what.endswith("with 0 messages")
    assert "copies of (b.png)" in upgraded.forgetting.preview(Wish(source="a.png")).notes[0]


@pytest.mark.parametrize("upgraded", ["repeated"], indirect=True)
def test_a_table_that_was_stored_whole_is_divided_when_it_is_imported_again(upgraded):
    claims = [[text for *_, text in CLAIMS[start : start + 3]] for start in range(0, 12, 3)]
    assert [text for claim in claims for text in claim] in chats(upgraded)
    assert store(upgraded, REPEATED[-1]).added == 0
    assert [chat for chat in chats(upgraded) if "claim" in chat[0]] == claims

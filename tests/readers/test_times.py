from datetime import date, datetime
from itertools import product

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.readers import ReadOptions, UnreadableFile
from memory_core.readers.parsing import calendars
from memory_core.readers.parsing.times import Times, is_a_day
from memory_core.readers.source import Source

LANGUAGES = "en de es fr it pt nl pl ru uk tr sv da fi cs el ro id ja ko zh hi ar"


def parse(*texts, **options):
    """The times in ISO form, and the notes."""
    source = Source(None, None, ReadOptions(**options))
    times = Times(source, texts)
    moments = [times.parse(text, "here") for text in texts]
    return [moment and moment.isoformat() for moment in moments], [note.reason for note in source.account.notes]


@pytest.mark.parametrize(
    "written",
    [
        "2024-05-19 21:05",
        "2024-05-19_21.05.00",
        "2024-05-19-21:05",
        "20240519210500",
        "20240519T210500",
        "21:05 19/05/2024",
        "9:05 PM, 5/19/24",
        "Sun 19/05/2024 21:05",
        "19/05/2024 - 21h05",
        "19.05.2024 um 21:05 Uhr",
        "19.05.24, 9:05 abends",
        "19/5/24, 9:05 de la noche",
        "19.05.24\u202fг., 21:05",
        "19/5/24 9:05 CH",
        "2024/05/19(日) 21:05",
        "２０２４年５月１９日 ２１時０５分",
        "2024년 5월 19일 일요일 오후 9:05",
        "24. 5. 19. 오후 9:05",
        "R6/05/19 21:05",
        "१९/५/२४, रात ९:०५",
        "19-May-24 9:05pm",
        "May 19th, 2024 at 9:05:00\u202fPM",
        "Sun May 19 21:05:00 2024",
        "19 May 2024 21.05.00",
        "So., 19. Mai 2024, 21:05",
        "domingo, 19 de mayo de 2024, 9:05 p. m.",
        "dimanche 19 mai 2024 à 21 h 05",
        "19 мая 2024 г., 21:05",
        "19 thg 5, 2024 21:05",
    ],
)
def test_spellings(written):
    assert parse(written) == (["2024-05-19T21:05:00"], [])


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_every_month_and_weekday(language):
    days = [date(2024, month, 13 + month) for month in range(1, 13)]
    for style in ("full", "medium"):
        written = [format_date(day, style, language) for day in days]
        assert parse(*written)[0] == [f"{day}T00:00:00" for day in days], written
        assert all(map(is_a_day, written))


@pytest.mark.parametrize("locale", calendars._locales(), ids=str)
def test_every_name_is_read_beside_a_clock(locale):
    for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
        for number, name in locale.days[context][width].items():
            day, name = date(2024, 5, 13 + number), name.capitalize()
            written = f"{day:%Y.%m.%d} {name} 21:05", f"{name}, {day:%d/%m/%Y} 21:05"
            assert parse(*written)[0] == [f"{day}T21:05:00"] * 2, written
        for number, name in locale.months[context][width].items() if locale.language not in "ja ko zh" else ():
            assert parse(f"19 {name} 2024 21:05")[0] == [f"2024-{number:02}-19T21:05:00"], name


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("12:05 AM", 0), ("午後0:05", 12), ("中午11:05", 11), ("中午1:05", 13), ("晚上12:05", 0), ("2:05 nachts", 2)],
)
def test_times_of_day(clock, hour):
    assert parse(f"2024/5/19 {clock}")[0] == [datetime(2024, 5, 19, hour, 5).isoformat()]


@pytest.mark.parametrize(
    ("written", "day", "calendar"),
    [
        ("29/02/2567", "2024-02-29", "Buddhist"),
        ("๑๙/๕/๖๗", "2024-05-19", "Buddhist"),
        ("2567-05-19", "2024-05-19", "Buddhist"),
        ("19 พ.ค. 2567", "2024-05-19", "Buddhist"),
        ("۱۴۰۳/۲/۳۰", "2024-05-19", "Persian"),
        ("1403/12/30", "2025-03-20", "Persian"),
        ("1404/1/1", "2025-03-21", "Persian"),
        ("1400/1/1", "2021-03-21", "Persian"),
    ],
)
def test_other_calendars_are_converted_and_noted(written, day, calendar):
    times, [note] = parse(written, written)
    assert times == [f"{day}T00:00:00"] * 2
    assert calendar in note


@pytest.mark.parametrize(
    ("zone", "offset"),
    [
        ("UTC", "+00:00"),
        ("GMT+2", "+02:00"),
        ("GMT-03:30", "-03:30"),
        ("GMT+0200 (Central European Summer Time)", "+02:00"),
        ("EDT", "-04:00"),
        ("(JST)", "+09:00"),
        ("America/New_York", "-04:00"),
        ("+01:00[Europe/London]", "+01:00"),
    ],
)
@pytest.mark.parametrize("moment", ["2024-05-19 21:05", "May 19, 2024, 9:05:00 PM", "19/05/2024 21:05"])
def test_zones(moment, zone, offset):
    assert parse(f"{moment} {zone}") == ([f"2024-05-19T21:05:00{offset}"], [])


@pytest.mark.parametrize("zone", ["CST", "IST", "PT", "Middle/Earth"])
def test_a_zone_that_is_dropped_is_noted_once(zone):
    times, [note] = parse(f"2024-05-19 21:05 {zone}", f"2024-05-19 21:06 {zone}")
    assert times == ["2024-05-19T21:05:00", "2024-05-19T21:06:00"]
    assert zone in note
    assert not parse(f"2024-05-19 21:05 {zone}", time_zone="Asia/Kolkata")[1]


@pytest.mark.parametrize(
    ("written", "first", "unsure"),
    [
        (["Sun, 03/11/2024"], "2024-11-03", False),
        (["Mon, 03/11/2024"], "2024-03-11", False),
        (["10:00 3/4/24", "10:00 3/19/24"], "2024-03-04", False),
        (["3/3/24"], "2024-03-03", False),
        (["24/03/04", "24/03/05"], "2024-03-04", True),
        (["15/01/24", "15/02/24", "15/03/24"], "2024-01-15", False),
    ],
)
def test_the_order_is_decided_from_all_dates_and_their_weekdays(written, first, unsure):
    times, notes = parse(*written)
    assert (times[0][:10], bool(notes)) == (first, unsure)


def test_the_year_can_be_set_to_come_first():
    assert parse("11/03/04", "2012-03-04", date_order="ymd") == (["2011-03-04T00:00:00", "2012-03-04T00:00:00"], [])
    with pytest.raises(UnreadableFile, match=r"19/05/2024 is not a date in the order ymd\. Use dmy"):
        parse("19/05/2024", date_order="ymd")


@pytest.mark.parametrize("written", ["9:05", "Mai 2024", "mar", "19/05", "1445/11/11", "before 19 May 2024", "1.2.3"])
def test_no_time_is_invented(written):
    times, [note] = parse(written)
    assert times == [None]
    assert written in note


def test_many_bad_times_are_summed_up():
    assert len(parse(*(f"9:{minute}" for minute in range(10, 60)))[1]) == 11


def test_a_day_is_nothing_but_a_date():
    assert not any(map(is_a_day, ["2024/05/19 21:05", "Due 2024/05/19", "19 boats 2024", "only 45.50", "Sunday", ""]))


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*"0129/.-:+, T(٣年", "2024", "19", "Mai", "PM", "EST", "Asia/Tokyo"]), min_size=1))
def test_any_text_gives_a_time_or_a_note(parts):
    [moment], notes = parse("".join(parts))
    assert moment or notes
    assert is_a_day("".join(parts)) in (True, False)

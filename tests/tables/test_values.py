from datetime import date, time
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.tables.values import conventions_of, parse_value, read_value

SAID = date(2026, 4, 9)


@pytest.mark.parametrize(
    ("written", "number", "currency"),
    [
        ("$1,124.50", "1124.50", "USD"),
        ("A$ 20", "20", "AUD"),
        ("HK$88", "88", "HKD"),
        ("$20 CAD", "20", "CAD"),
        ("CAD $20", "20", "CAD"),
        ("£.99", "0.99", "GBP"),
        ("1.234,56 €", "1234.56", "EUR"),
        ("1\u202f234,56\u00a0€", "1234.56", "EUR"),
        ("€1.234", "1234", "EUR"),
        ("€ 12,-", "12", "EUR"),
        ("CHF 1’250.00", "1250", "CHF"),
        ("₹1,23,456", "123456", "INR"),
        ("rm 7.90", "7.90", "MYR"),
        ("12 euros", "12", "EUR"),
        ("１，２００円", "1200", "JPY"),
        ("1万2千円", "12000", "JPY"),
        ("3.5万元", "35000", "CNY"),
        ("$1.2k", "1200", "USD"),
        ("¥300", "300", None),
        ("49 kr", "49", None),
        ("-€8.10", "-8.10", "EUR"),
        ("€\u22128.10", "-8.10", "EUR"),
        ("($8.10)", "-8.10", "USD"),
        ("▲500円", "-500", "JPY"),
    ],
)
def test_money(written, number, currency):
    value = parse_value(written)
    assert (value.type, value.number, value.unit, value.written) == ("money", Decimal(number), currency, written)


@pytest.mark.parametrize(
    ("written", "number", "unit"),
    [
        ("8,000", "8000", None),
        ("0,125", "0.125", None),
        ("12k", "12000", None),
        ("41,5 Kilos", "41.5", "kg"),
        ("６２ｋｇ", "62", "kg"),
        ("-3.5℃", "-3.5", "°C"),
        ("97 %", "97", "%"),
        ("400 m", "400", "m"),
        ("8000歩", "8000", "steps"),
        ("9 frames", "9", "frames"),
        ("5 h 41 min", "341", "min"),
        ("5h41m", "341", "min"),
        ("7.5 hours", "450", "min"),
        ("6時間30分", "390", "min"),
        ("2m 30s", "2.5", "min"),
        ("45 s", "45", "s"),
    ],
)
def test_numbers(written, number, unit):
    value = parse_value(written)
    assert (value.type, value.number, value.unit) == ("number", Decimal(number), unit)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-24", "2026/3/24", "24.03.2026", "24/03/26", "3/24/2026", "24-MAR-26", "24th March 2026"),
        *("Tuesday, Mar 24, 2026", "March 24", "２０２６年３月２４日(火)", "3月24日", "2026-03-24T08:15:00Z"),
    ],
)
def test_dates(written):
    assert parse_value(written, said=SAID).day == date(2026, 3, 24)


@pytest.mark.parametrize(
    ("written", "clock"),
    [
        ("7:05", time(7, 5)),
        ("12:10 a.m.", time(0, 10)),
        ("8pm", time(20)),
        ("午後3時20分", time(15, 20)),
        ("24/03/202618:40:09", time(18, 40, 9)),
        ("Mar 24, 2026 at 6:40 PM", time(18, 40)),
    ],
)
def test_times(written, clock):
    assert parse_value(written).clock == clock


@pytest.mark.parametrize(
    "written",
    [
        *("00412", "020 7946 0018", "+44 7700 900123", "4006381333931", "KX-2207", "1.2.10", "10.0.0.1", "3rd"),
        *("14 Mill Lane", "31/02/2026", "25:61", "1,2,3", "120/80", "5-7 kg", "Friday", "March 2026", "2 CUP"),
    ],
)
def test_ids_and_near_misses_stay_text(written):
    value = parse_value(written, said=SAID)
    assert (value.type, value.written) == ("text", written)


@pytest.mark.parametrize("written", ["", "  ", "-", "—", "N/A", "?", "\u200b"])
def test_placeholders_are_no_value(written):
    assert parse_value(written) is None


def test_an_expected_type_is_given_or_nothing_is():
    assert (parse_value("14.10", expected="money").number, parse_value("14.10", expected="money").unit) == (
        Decimal("14.10"),
        None,
    )
    assert parse_value("42", expected="category").type == "text"
    assert parse_value("3/24", said=SAID, expected="date").day == date(2026, 3, 24)
    assert parse_value("soon", expected="date") is None
    assert parse_value("4 kg", expected="money") is None
    assert parse_value("$4", expected="number") is None


@pytest.mark.parametrize(
    ("document", "said", "day", "is_doubted"),
    [
        ("", None, date(2026, 4, 3), True),
        ("paid $4.00", None, date(2026, 3, 4), True),
        ("paid £4.00", None, date(2026, 4, 3), False),
        ("paid $4.00 with GST", None, date(2026, 4, 3), False),
        ("paid £4.00, return by 03/18/2026", None, date(2026, 3, 4), False),
        ("", date(2026, 3, 5), date(2026, 3, 4), False),
        ("", date(2026, 3, 30), date(2026, 3, 4), True),
    ],
)
def test_day_and_month_follow_the_evidence(document, said, day, is_doubted):
    value, doubt = read_value("03/04/2026", conventions_of(document, said))
    assert (value.day, doubt is not None) == (day, is_doubted)


@pytest.mark.parametrize(
    ("document", "written", "currency"),
    [
        ("お会計 ¥300", "¥300", "JPY"),
        ("合计 ¥300", "¥300", "CNY"),
        ("Total (SGD) $3.00", "$3.00", "SGD"),
        ("RON 95 unleaded 30.00", "30.00", None),
    ],
)
def test_a_document_settles_its_currency(document, written, currency):
    assert read_value(written, conventions_of(document), "money").value.unit == currency


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.decimals(-(10**7), 10**7, places=2),
    st.sampled_from(["en_GB", "de_DE", "fr_FR", "de_CH", "en_IN", "nl_NL", "ja_JP", "pt_BR"]),
    st.sampled_from(["EUR", "GBP", "INR"]),
)
def test_amounts_are_read_as_each_country_prints_them(amount, locale, currency):
    value = parse_value(format_currency(amount, currency, locale=locale))
    assert (value.number, value.unit) == (amount, currency)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.text("0123456789 .,:/-$€万円年月日hmk()٣²", max_size=14),
    st.sampled_from([None, "money", "number", "date", "time"]),
)
def test_anything_gives_a_complete_value_or_none(written, expected):
    if value := parse_value(written, said=SAID, expected=expected):
        content = {"date": value.day, "time": value.clock, "text": value.written}.get(value.type, value.number)
        assert content is not None and expected in (None, value.type)

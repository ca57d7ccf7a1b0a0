"""Every operation is held equal to pandas, on tables with missing values and several currencies."""

import operator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.tables.operations import (
    Condition,
    QueryError,
    Result,
    compute,
    filter_rows,
    lookup,
    rank,
    shown,
    subtract,
)
from memory_core.tables.records import Value
from tests.tables.made import ORDERS, table

seeded = settings(derandomize=True, max_examples=60, deadline=None)
DAYS = st.integers(0, 45).map(lambda n: str(date(2024, 12, 1) + timedelta(2 * n)))
CENTS = st.integers(-500, 500) | st.sampled_from([0, 100])
LINES = st.lists(
    st.tuples(
        st.none() | DAYS,
        st.sampled_from([None, "Ash", "Birch", "Cedar"]),
        st.none() | CENTS,
        st.sampled_from(["USD", "USD", "USD", "EUR", ""]),
    ),
    max_size=14,
)
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
PERIODS = {"day": "D", "week": "W", "month": "M", "year": "Y"}


def both(lines):
    """The same rows as a Result, and as a DataFrame in which an unknown currency has become the usual one."""
    lines = sorted(lines, key=lambda line: line[0] or "")
    written = [(day, shop, None if cents is None else f"{cents / 100:.2f} {unit}") for day, shop, cents, unit in lines]
    source = Result.of(table("t", {"shop": "category", "total": "money"}, *written))
    frame = pd.DataFrame(lines, columns=["when", "shop", "total", "unit"], index=[row.key for row in source.rows])
    frame["when"], frame["total"] = pd.to_datetime(frame["when"]), frame["total"].astype(float) / 100
    shares = frame["unit"][frame["total"].notna() & (frame["unit"] != "")].value_counts(normalize=True)
    if len(shares) and shares.iloc[0] >= 2 / 3:
        frame["unit"] = frame["unit"].replace("", shares.index[0])
    return source, frame


def grouped(frame, group_by):
    """With a `group` column, and without the rows that have no group."""
    if group_by in PERIODS:
        return frame.assign(group=frame["when"].dt.to_period(PERIODS[group_by])).dropna(subset="group")
    return frame.assign(group=frame[group_by] if group_by else "all").dropna(subset="group")


def keys(rows):
    return [row.key for row in rows]


def change(part):
    dated = part.dropna(subset="when")["total"]
    return dated.iloc[-1] - dated.iloc[0] if len(dated) > 1 else None


STATISTICS = {name: lambda part, name=name: part["total"].agg(name) for name in ("sum", "mean", "median", "min", "max")}
STATISTICS |= {
    "difference": lambda part: part["total"].max() - part["total"].min() if len(part) > 1 else None,
    "change": change,
}
GROUPINGS = st.sampled_from([None, "shop", *PERIODS])


@pytest.mark.parametrize("statistic", STATISTICS)
@seeded
@given(LINES, GROUPINGS)
def test_statistics_equal_pandas(statistic, lines, group_by):
    source, frame = both(lines)
    frame = grouped(frame, group_by)
    expected = {
        key: STATISTICS[statistic](part) for key, part in frame.dropna(subset="total").groupby(["group", "unit"])
    }
    result = compute(source, statistic, "total", group_by)
    found = {(frame["group"][f.rows[0].key], f.value.unit or ""): float(f.value.number) for f in result.figures}
    assert found == pytest.approx({key: number for key, number in expected.items() if number is not None})
    assert (result.number is not None) == (len(found) == len(result.figures) == 1)


@seeded
@given(LINES, GROUPINGS)
def test_counts_equal_pandas(lines, group_by):
    source, frame = both(lines)
    parts = [part for _, part in grouped(frame, group_by).groupby("group")] if group_by else [frame]

    def counts(*arguments):
        return [int(figure.value.number) for figure in compute(source, *arguments, group_by).figures]

    assert counts("count", None) == [len(part) for part in parts]
    assert counts("count", "total") == [part["total"].count() for part in parts]
    assert counts("distinct", "shop") == [part["shop"].nunique() for part in parts]
    assert counts("distinct", "total") == [len(part[["total", "unit"]].dropna().drop_duplicates()) for part in parts]


@seeded
@given(LINES, st.sampled_from(list(COMPARISONS)), CENTS, DAYS, st.sampled_from(["=", "!="]))
def test_filters_equal_pandas(lines, test, cents, day, equality):
    source, frame = both([*lines, (None, None, 100, "USD")])
    compare = COMPARISONS[test]
    masks = {
        ("total", test, f"{cents / 100:.2f} USD"): compare(frame["total"], cents / 100) & (frame["unit"] == "USD"),
        ("when", test, day): compare(frame["when"], pd.Timestamp(day)),
        ("when", test, day[:7]): compare(frame["when"].dt.to_period("M"), pd.Period(day[:7])),
        ("shop", equality, "ash | CEDAR"): frame["shop"].isin(["Ash", "Cedar"]) == (equality == "="),
        ("shop", "contains", "h"): frame["shop"].astype("string").str.contains("h").fillna(False).astype(bool),
    }
    masks = {Condition(column=c, operator=o, value=v): mask & frame[c].notna() for (c, o, v), mask in masks.items()}
    for condition, mask in masks.items():
        assert keys(filter_rows(source, [condition]).rows) == list(frame.index[mask])
    (first, one), (second, other), *_ = masks.items()
    assert keys(filter_rows(source, [first, second]).rows) == list(frame.index[one & other])


@seeded
@given(LINES, st.booleans(), st.integers(1, 4))
def test_ranks_equal_pandas(lines, lowest, top):
    source, frame = both(lines)
    frame = frame.dropna(subset="total")
    places = frame.groupby("unit")["total"].rank(method="min", ascending=lowest)
    result = rank(source, "total", lowest=lowest, top=top)
    assert {figure.rows[0].key for figure in result.figures} == set(frame.index[places <= top])
    assert not result.figures or places[result.ranked_rows[0].key] == 1
    sums = frame.groupby(["unit", "shop"])["total"].sum().round(2)
    best = sums[sums.groupby("unit").rank(method="min", ascending=lowest) <= top]
    groups = rank(compute(source, "sum", "total", "shop"), lowest=lowest, top=top).figures
    assert {(f.value.unit or "", f.group): float(f.value.number) for f in groups} == best.to_dict()


@seeded
@given(LINES)
def test_lookups_equal_pandas(lines):
    source, frame = both(lines)
    frame = frame.dropna(subset="total")
    assert [float(figure.value.number) for figure in lookup(source, "total").figures] == list(frame["total"])
    for which, day in {"latest": frame["when"].max(), "earliest": frame["when"].min()}.items():
        assert {f.rows[0].key for f in lookup(source, "total", which).figures} == set(frame.index[frame["when"] == day])


def amounts(*written):
    return Result.of(table("t", {"total": "money"}, *(("2025-01-01", text) for text in written)))


def test_money_is_exact():
    assert compute(amounts("$0.10", "$0.20"), "sum", "total").number == Decimal("0.30")


def test_a_sum_of_nothing_is_not_zero():
    result = compute(amounts(None, None), "sum", "total")
    assert (result.figures, result.number, result.coverage()) == ((), None, "2 rows, 2 with no total.")


def test_an_unknown_currency_joins_the_usual_one_and_a_stray_one_stands_apart():
    result = rank(amounts("€900", "RM 5", "RM 7", "RM 6", "80.00"), "total")
    assert [shown(figure.value) for figure in result.figures] == ["80.00 MYR", "900 EUR"]
    assert result.number is None
    assert result.coverage() == (
        "5 rows. Took 1 value of unknown currency to be in MYR, as most are. Kept apart, not converted: EUR, MYR."
    )


def test_coverage_counts_what_a_filter_could_not_test_and_what_is_doubtful():
    first, *rest = ORDERS.rows
    doubted = replace(first, cells=first.cells | {"total": replace(first.cells["total"], doubt="smudged")})
    source = Result.of(replace(ORDERS, rows=(doubted, *rest)))
    assert compute(source, "sum", "total").coverage() == "6 rows, 1 with no total, 1 with a doubtful total."
    assert filter_rows(source, [Condition(column="total", operator=">", value="100")]).coverage() == (
        "3 rows. Left out 1 row with no total. The filter read 1 doubtful value of total."
    )


def test_a_step_after_a_ranking_works_on_the_rows_that_it_picked():
    best = rank(Result.of(ORDERS), "total", top=2)
    assert [figure.value.written for figure in lookup(best, "order number").figures] == ["OX-7", "OX-9"]
    assert compute(best, "sum", "total").number == compute(best, "sum").number == Decimal("430.50")
    assert len(filter_rows(best, [Condition(column="when", value="2025-03")]).rows) == 1


def test_figures_can_be_computed_on_and_subtracted():
    source = Result.of(ORDERS)
    monthly = compute(source, "sum", "total", "month")
    assert (compute(monthly, "mean").number, compute(monthly, "change").number) == (Decimal("172.4375"), 59)
    assert subtract(compute(source, "sum", "total"), compute(source, "sum", "delivery")).number == Decimal("675.75")
    with pytest.raises(QueryError, match="different units"):
        subtract(compute(source, "sum", "total"), compute(source, "count"))


@pytest.mark.parametrize(
    ("column", "test", "value", "advice"),
    [
        ("colour", "=", "red", "Its columns are shop, order number"),
        ("shop", ">", "A", "=, !=, contains"),
        ("shop", "contains", " ", "has no value"),
        ("total", ">", "lots", "100 or 12.50"),
        ("total", ">", "€5", "is in USD"),
        ("when", "=", "2025-02-30", "not a date"),
        ("when", "=", "2025-03..2025-01", "not a date"),
    ],
)
def test_a_condition_that_does_not_suit_its_column_says_what_would(column, test, value, advice):
    with pytest.raises(QueryError, match=advice):
        filter_rows(Result.of(ORDERS), [Condition(column=column, operator=test, value=value)])


@pytest.mark.parametrize(
    ("number", "text"), [("1124.5", "1,124.50"), ("1200", "1,200"), ("33.33333", "33.33"), ("0.0012345", "0.00123")]
)
def test_money_is_shown_to_the_cent_unless_it_is_less(number, text):
    assert shown(Value("money", number, Decimal(number))) == text


@pytest.mark.parametrize(
    ("usual", "unsure", "sums"),
    [
        ("€10", "¥1000", ["30 EUR", "1,000"]),
        ("£10", "1000 kr", ["30 GBP", "1,000"]),
        ("10円", "¥1000", ["1,030 JPY"]),
        ("10 SEK", "1000 kr", ["1,030 SEK"]),
    ],
)
def test_a_shared_sign_is_taken_for_the_usual_currency_only_if_it_can_stand_for_it(usual, unsure, sums):
    receipts = table("Receipts", {"total": "money"}, *[(None, usual)] * 3, (None, unsure))
    assert [shown(figure.value) for figure in compute(Result.of(receipts), "sum", "total").figures] == sums


@seeded
@given(LINES, st.sampled_from([None, "shop", "month, shop"]), st.integers(0, 15))
def test_the_leading_rows_are_the_first_of_the_ranked_ones(lines, group_by, count):
    source, _ = both(lines)
    sums = compute(source, "sum", "total", group_by)
    for result in (source, sums, rank(sums), rank(source, "total", top=2)):
        assert keys(result.leading_rows(count)) == keys(result.ranked_rows[:count])


def test_more_pairs_of_groups_than_sixteen_bits_can_number_stay_apart():
    lines = [(None, f"a{n:03}", f"b{199 - n:03}") for n in range(200)]
    source = Result.of(table("t", {"first": "category", "second": "category"}, *lines))
    figures = compute(source, "count", group_by="first, second").figures
    assert [(figure.group, len(figure.rows)) for figure in figures] == [(f"{a}, {b}", 1) for _, a, b in lines]

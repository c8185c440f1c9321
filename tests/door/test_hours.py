"""Hours and dates as people type them, and as format 1 stored them."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knownface.base.errors import RefusedError
from knownface.door.clock import trusted_now
from knownface.door.dates import read_date
from knownface.door.hours import DAYS, Window, describe, in_order, is_open, week_of
from knownface.door.rules import Rule, RuleChange
from knownface.door.typed_hours import read_hours

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
MONDAY = datetime(2027, 1, 4)
windows = st.builds(
    lambda days, start, length: Window(in_order(days), start, start + length),
    st.sets(st.sampled_from(DAYS), min_size=1),
    st.integers(0, 1439),
    st.integers(1, 1440),
)
hours = st.lists(windows, min_size=1, max_size=3).map(tuple)
moments = st.integers(0, 3 * 7 * 1440).map(lambda minutes: MONDAY + timedelta(minutes=minutes))
days = st.none() | moments.map(datetime.date)
rules = st.builds(Rule, hours, days, days)


@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("Mon-Fri 08:00-18:00, Sat 22:00-02:00", "Mon-Fri 08:00-18:00, Sat 22:00-02:00"),
        ("Mon-Fri 08:00-12:00, 13:00-17:00", "Mon-Fri 08:00-12:00, Mon-Fri 13:00-17:00"),
        ("Mon 8:00-12:00 and 13:00-17:00; Sat 10-14", "Mon 08:00-12:00, Mon 13:00-17:00, Sat 10:00-14:00"),
        ("Mon,Wed,Fri 10-18", "Mon,Wed,Fri 10:00-18:00"),
        ("Mon/Weds & Fridays: 9-12", "Mon,Wed,Fri 09:00-12:00"),
        ("weekdays 8am-6pm", "Mon-Fri 08:00-18:00"),
        ("Monday to Friday 08.00-18.00", "Mon-Fri 08:00-18:00"),
        ("Tues-Thurs 0800-1800", "Tue-Thu 08:00-18:00"),
        ("M-F 830-1730", "Mon-Fri 08:30-17:30"),
        ("Mo.-Fr. 8h-18h30", "Mon-Fri 08:00-18:30"),
        (" mon - fri\u00a08:00 \u2013 18:00,\nSAT 10:00:00-14:00:00,", "Mon-Fri 08:00-18:00, Sat 10:00-14:00"),
        ("Tue", "Tue 00:00-24:00"),
        ("weekends only", "Sat-Sun 00:00-24:00"),
        ("Sat all day, Sun from noon until midnight", "Sat 00:00-24:00, Sun 12:00-24:00"),
        ("9 a.m. to 5:30 p.m. Mon thru Fri, 10am-2pm on Sat", "Mon-Fri 09:00-17:30, Sat 10:00-14:00"),
        ("Fri-Mon 1-5pm", "Fri-Mon 13:00-17:00"),
        ("Fri 9am-5", "Fri 09:00-17:00"),
        ("Fri 10-2am", "Fri 22:00-02:00"),
        ("Fri 12am-12pm", "Fri 00:00-12:00"),
        ("Fri 10am-2am", "Fri 10:00-02:00 next day"),
        ("Fri 17:00-06:00", "Fri 17:00-06:00"),
        ("Fri 6pm-12am, Sat 9am-midnight", "Fri 18:00-24:00, Sat 09:00-24:00"),
        ("Fri 12pm-2am", "Fri 12:00-02:00 next day"),
        ("Fri 08:00-6pm, Sat 10pm-02:00", "Fri 08:00-18:00, Sat 22:00-02:00"),
        ("Fri 14-18, 09:00-12:00", "Fri 09:00-12:00, Fri 14:00-18:00"),
        ("Mon 10am-12pm, 6am-8am", "Mon 06:00-08:00, Mon 10:00-12:00"),
        ("Fri 08:00-midnight", "Fri 08:00-24:00"),
        ("Mon-Fri 9-17, Wed 9-21, Thu 18-20", "Mon-Fri 09:00-17:00, Wed 09:00-21:00, Thu 18:00-20:00"),
        ("Fri 22-6", "Fri 22:00-06:00"),
        ("09:00-17:00", "every day 09:00-17:00"),
        *[(text, "any time") for text in ("any time", "Anytime", "24/7", "daily", "Mon-Sun 00:00-24:00")],
    ],
)
def test_hours_are_read_as_people_mean_them(typed, reading):
    assert describe(read_hours(typed)) == reading


@pytest.mark.parametrize(
    ("typed", "one", "other"),
    [
        ("Mon-Fri 9:00-5:00", "09:00-17:00", "09:00-05:00 next day"),
        ("09:00-05:00", "09:00-17:00", "09:00-05:00 next day"),
        ("9-5", "09:00-17:00", "09:00-05:00 next day"),
        ("13:00-5:00", "13:00-17:00", "13:00-05:00"),
        ("08:00-08:00", "08:00-20:00", "08:00-08:00 next day"),
        ("Sat 18-12", "18:00-24:00", "18:00-12:00 next day"),
        ("Mon 9-12, 1-5", "01:00-05:00", "13:00-17:00"),
        ("Tue 8-10", "08:00-10:00", "20:00-22:00"),
        ("Mon 10-18, Sat", "Mon 10:00-18:00, Sat 00:00-24:00", "Mon 10:00-18:00, Sat 10:00-18:00"),
        ("8-14, Sat 15-18", "every day 08:00-14:00, Sat 15:00-18:00", "Sat 08:00-14:00, Sat 15:00-18:00"),
        ("Mon-Wed-Fri", "Mon,Wed,Fri", "Mon-Fri"),
        ("Mon-Mon", "Mon", "every day"),
        ("T 10-18", "Tue", "Thu"),
        ("Mon-Fri daily 9-17", "Mon-Fri", "every day"),
        ("weekends, Saturday only", "Sat", "Sat-Sun"),
        ("any time from 9 to 17", "09:00-17:00", "00:00-24:00"),
        ("Mon-Fri 08:00-18:00 24h", "08:00-18:00", "00:00-24:00"),
        ("9am-5am", "09:00-17:00", "09:00-05:00 next day"),
        ("9pm-5pm", "09:00-17:00", "21:00-17:00 next day"),
        ("18:00-14:00", "14:00-18:00", "18:00-14:00 next day"),
        ("9am-12am", "09:00-12:00", "09:00-24:00"),
        ("12am-5pm", "12:00-17:00", "00:00-17:00"),
        ("Mon 07:00-09:00 PM", "19:00-21:00", "07:00-21:00"),
        ("Mon 5:30pm-09:30", "17:30-21:30", "17:30-09:30"),
        ("Mon 08:00-12:00, 01:00-05:00", "Mon 08:00-12:00, Mon 13:00-17:00", "Mon 01:00-05:00, Mon 08:00-12:00"),
        ("Mon 9-12, Mon 02:00-10:00", "Mon 09:00-12:00, Mon 14:00-22:00", "Mon 02:00-10:00, Mon 09:00-12:00"),
        ("Sat 10-12am", "10:00-12:00", "22:00-24:00"),
        ("9:30-12:30am", "09:30-12:30", "21:30-00:30"),
        ("12am-5", "12:00-17:00", "00:00-05:00"),
        ("Fri-Sat 8-22, Sat-Sun 10-16", "Fri 08:00-22:00, Sat-Sun 10:00-16:00", "Fri-Sat 08:00-22:00, Sun 10:00-16:00"),
        ("Daily 8-22, Sun 10-16", "Mon-Sat 08:00-22:00, Sun 10:00-16:00", "every day 08:00-22:00"),
        ("Wed 12-20, Mon-Wed 9-17", "Wed 12:00-20:00, Mon-Tue 09:00-17:00", "Mon-Tue 09:00-17:00, Wed 09:00-20:00"),
        ("8pm-12pm", "20:00-24:00", "20:00-12:00 next day"),
    ],
)
def test_ambiguous_hours_are_refused_with_two_readings_that_can_be_typed(typed, one, other):
    with pytest.raises(RefusedError, match=re.escape(f"could mean {one!r} or {other!r}")):
        read_hours(typed)
    assert week_of(read_hours(one)) != week_of(read_hours(other))


@pytest.mark.parametrize(
    "typed",
    [
        *["", " , ", "never", "25:00-26:00", "Mon 08:60-18:00", "Mon 13pm-2pm", "Mon 8", "Mon 08:00-", "Mon-"],
        *["14:00-14:00", "24:00-02:00", "daily except Sun", "not Mon", "Mon from 18:00", "Mon until 18:00", "-Mon"],
        *["every other Mon", "08:00-18:00 next day", "Mon 8.5-17", "Mon 10-12-14", "Mon 08:00-18:00 UTC", "x" * 9999],
        "Mon 9-17, 18-20 Sat, Sun 10-12",
    ],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(RefusedError, match="write them"):
        read_hours(typed)


@quick
@given(hours)
def test_the_reading_that_is_printed_means_the_same_when_typed(hours):
    assert week_of(read_hours(describe(hours))) == week_of(hours)


@quick
@given(st.lists(st.sampled_from([*"0125:.-, h", "am", "pm", "mon", "s", " to ", "noon", "24", "00", " next day"])))
def test_any_text_is_read_or_refused(parts):
    with suppress(RefusedError):
        assert week_of(read_hours("".join(parts)))


@quick
@given(hours, moments)
def test_a_window_is_open_from_its_start_up_to_its_end(hours, moment):
    midnights = [datetime.combine(moment.date() - timedelta(back), datetime.min.time()) for back in (0, 1)]
    assert is_open(hours, moment) == any(
        f"{midnight:%a}" in window.days and window.start <= (moment - midnight) / timedelta(minutes=1) < window.end
        for window in hours
        for midnight in midnights
    )


@pytest.mark.parametrize(
    ("when", "reason"),
    [
        ("2027-01-03 23:59", "not_started"),
        ("2027-01-04 08:00", None),
        ("2027-01-04 18:00", "out_of_hours"),
        ("2027-01-11 01:59", None),
        ("2027-01-31 23:59", None),
        ("2027-02-01 00:00", "expired"),
        (None, "clock_not_set"),
    ],
)
def test_a_rule_says_why_it_refuses(when, reason):
    rule = Rule(read_hours("Mon-Fri 8-18, Sun 22-02"), until=date(2027, 1, 31), first=date(2027, 1, 4))
    assert rule.refusal(when and datetime.fromisoformat(when)) == reason
    assert Rule().refusal(None) is None


@quick
@given(rules, rules, moments)
def test_a_rule_limited_by_another_admits_only_when_both_do(rule, other, moment):
    assert rule.within(rule) and rule.within(Rule()) and not rule.within(None)
    both = rule.limited_by(other)
    assert both.within(rule) and both.within(other)
    assert bool(both.refusal(moment)) == bool(rule.refusal(moment) or other.refusal(moment))
    if other.refusal(moment) and not rule.refusal(moment):
        assert not rule.within(other)


def test_changing_one_part_keeps_the_others():
    rule = RuleChange.typed("Sat 10-14", "2998-01-01", "2998-12-31").applied_to(None)
    for typed, reading in [
        ({"until": "2999-12-31"}, "Sat 10:00-14:00, from 2998-01-01, until 2999-12-31"),
        ({"until": "2020-01-01"}, "Sat 10:00-14:00, from 2998-01-01, until 2020-01-01"),
        ({"until": "never"}, "Sat 10:00-14:00, from 2998-01-01"),
        ({"first": ""}, "Sat 10:00-14:00, until 2998-12-31"),
        ({"hours": "any time"}, "any time, from 2998-01-01, until 2998-12-31"),
        ({}, "Sat 10:00-14:00, from 2998-01-01, until 2998-12-31"),
    ]:
        sent = msgspec.msgpack.decode(msgspec.msgpack.encode(RuleChange.typed(**typed)), type=RuleChange)
        assert sent.applied_to(rule).describe() == reading


@pytest.mark.parametrize(
    ("rule", "parts", "why"),
    [
        (None, {"first": date(2020, 2, 1), "until": date(2020, 1, 1)}, "first day is after its last"),
        (Rule(first=date(2028, 1, 1)), {"until": date(2027, 6, 1)}, "first day is after its last"),
        (None, {"hours": read_hours("Sat"), "until": date(2027, 1, 8)}, "none of its days"),
        (Rule(until=date(2026, 1, 1)), {}, "last day has passed"),
    ],
)
def test_a_rule_that_can_never_open_is_refused(rule, parts, why):
    with pytest.raises(RefusedError, match=f"can never open.*{why}"):
        RuleChange(**parts, made_on=MONDAY.date()).applied_to(rule)


def test_a_first_day_of_never_is_not_taken_for_no_limit():
    with pytest.raises(RefusedError, match="cannot read the date"):
        RuleChange.typed(first="never")


def test_a_running_door_follows_a_change_of_time_zone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC0")
        before = trusted_now(always=True)
        patch.setenv("TZ", "JST-9")
        after = trusted_now(always=True)
    time.tzset()
    assert round((after - before) / timedelta(hours=1)) == 9


def stored(text):
    return msgspec.msgpack.decode(msgspec.msgpack.encode({"hours": text, "until": "2999-01-01"}), type=Rule)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("", "any time"),
        ("mon - fri 8:00 \u2013 18:00,SAT 22:00-02:00", "Mon-Fri 08:00-18:00, Sat 22:00-02:00"),
        ("Mon-Fri 08:00-12:00, 13:00-17:00", "Mon-Fri 08:00-12:00, Mon-Fri 13:00-17:00"),
        ("Mon-Fri 9:00-5:00", "Mon-Fri 09:00-17:00"),
        ("Tue 7:00-9:00", "Tue 07:00-09:00"),
        ("Tue 9:00-12:00, 1:00-5:00", "Tue 09:00-12:00"),
        ("Tue 08:00-12:00, 01:00-05:00", "Tue 08:00-12:00"),
        ("08:00-22:00, Sun 10:00-16:00", "Mon-Sat 08:00-22:00, Sun 10:00-16:00"),
        ("Sun 24:00-02:00", "Mon 00:00-02:00"),
        ("weekdays", "never"),
    ],
)
def test_format_1_migrates_to_the_narrower_reading(text, reading):
    assert stored(text).describe() == f"{reading}, until 2999-01-01"
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(stored(text)), type=Rule) == stored(text)


@quick
@given(
    st.lists(
        st.tuples(st.none() | st.integers(0, 6), st.integers(0, 6), st.integers(0, 48), st.integers(0, 48)),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(["", "02"]),
)
def test_migration_never_opens_a_minute_that_format_1_kept_shut(parts, width):
    texts, before = [], set()
    for first, last, start, end in parts:
        named = "" if first is None else f"{DAYS[first]}-{DAYS[last]} "
        texts.append(named + "-".join(f"{half // 2:{width}}:{half % 2 * 30:02}" for half in (start, end)))
        for day in range(7) if first is None else range(first, first + (last - first) % 7 + 1):
            before |= {(day * 48 + start + n) % 336 for n in range(end - start + 48 * (end < start))}
    rule = stored(", ".join(texts))
    assert {half for half in range(336) if not rule.refusal(MONDAY + timedelta(minutes=30 * half))} <= before


@pytest.mark.parametrize(
    "text",
    [
        *["2027-03-31", "2027/3/31", "20270331", "2027-03-31T00:00:00", "31/03/2027", "3/31/27", "31.3.2027"],
        *["31-Mar-27", "March 31st, 2027", "Wednesday, 31 March 2027", "3/31/2027 12:00:00 AM"],
    ],
)
def test_dates_are_read_as_people_write_them(text):
    assert read_date(text) == date(2027, 3, 31)


def test_an_ambiguous_date_is_refused_with_both_readings():
    with pytest.raises(RefusedError, match="2 January 2027 or 1 February 2027"):
        read_date("01/02/2027")
    assert read_date("01/02/2027", "day-first") == read_date("2/1/27", "month-first") == date(2027, 2, 1)


@pytest.mark.parametrize("text", ["2027-02-30", "March 2027", "31/03", "46477", "2027111", "2027-03-31 17:00", "soon"])
def test_what_is_not_one_day_is_refused(text):
    with pytest.raises(RefusedError, match="cannot read the date"):
        read_date(text)

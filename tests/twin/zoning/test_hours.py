from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twin.errors import BadInput
from twin.times import DAY, HOUR, MINUTE, Period, to_datetime, to_instant
from twin.zoning.hours import check_hours, compute_open_periods, parse_hours

MARCH = to_instant(datetime.fromisoformat("2026-03-23T00:00+01:00"))
DAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]


@pytest.mark.parametrize(
    "text",
    [
        "Mo-Fr 08:00-18:00; Sa 10:00-14:00",
        "monday to friday 8-18, SAT 10.00 – 14.00",
        "Mo,Tu,We-Fr 8:00-18:00 Sa 10-14",
    ],
)
def test_spellings_of_one_week(text):
    assert parse_hours(text) == [*((day, 480, 1080) for day in range(5)), (5, 600, 840)]


@pytest.mark.parametrize(
    "text",
    ["", "Mo-Fr", "9-5", "Mo 25:00-26:00", "S 8-18", "Mo 8-18; Tu", "Mo; 8-18", "8am-6pm", "8-9," * 200],
)
def test_what_is_unclear_is_refused(text):
    with pytest.raises(BadInput, match="Mo-Fr 08:00-18:00"):
        parse_hours(text)


def test_new_hours_on_a_twelve_hour_clock_are_refused_and_stored_ones_keep_their_meaning():
    with pytest.raises(BadInput, match="write 17:30 or 05:30"):
        check_hours("Mo-Fr 9:00 to 5:30")
    for overnight in ("5:30-01:00", "22:00-5:00", "5:30-0:30", "7:00-9:30"):
        check_hours(overnight)
    assert parse_hours("Mo 9:00-5:30") == [(0, 540, 1770)]


@given(
    st.integers(0, 6),
    st.integers(0, 6),
    st.integers(4, 23),
    st.integers(4, 24),
    st.integers(0, 14 * DAY // MINUTE),
)
def test_an_instant_is_open_when_the_local_clock_says_so(first, last, opens, closes, minute):
    instant = MARCH + minute * MINUTE
    periods = compute_open_periods(
        f"{DAYS[first]}-{DAYS[last]} {opens}:00-{closes}:00", Period(MARCH, MARCH + 15 * DAY), "Europe/Zurich"
    )
    local = to_datetime(instant, "Europe/Zurich")

    def listed(day):
        return (day - first) % 7 <= (last - first) % 7

    today = listed(local.weekday()) and opens <= local.hour and (local.hour < closes or closes <= opens)
    overnight = listed(local.weekday() - 1) and closes <= opens and local.hour < closes
    assert any(period.start <= instant < period.end for period in periods) == (today or overnight)


def test_the_night_of_a_clock_change_is_shorter():
    [night] = compute_open_periods("Sa 22:00-06:00", Period(MARCH, MARCH + 7 * DAY), "Europe/Zurich")
    assert night.end - night.start == 7 * HOUR

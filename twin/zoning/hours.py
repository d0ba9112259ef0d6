"""Opening hours, written like "Mo-Fr 08:00-18:00; Sa 10:00-14:00"."""

import re
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from twin.errors import BadInput
from twin.spans import merge_spans, spans_of
from twin.times import Period, to_datetime, to_instant

ALWAYS = "24/7"

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CLOCK = r"([0-9]{1,2})(?:[:.]([0-5][0-9]))?"
_MOST_CHARACTERS = 500


def parse_hours(text: str) -> list[tuple[int, int, int]]:
    """Weekday (Monday is 0), and the minutes after its midnight at which a spell opens and closes."""
    refusal = BadInput(
        f'{text[:60]!r} is not opening hours; write them like "Mo-Fr 08:00-18:00; Sa 10:00-14:00".'
    )
    if len(text) > _MOST_CHARACTERS:
        raise refusal

    def weekday(name: str) -> int:
        found = [index for index, day in enumerate(_DAYS) if len(name) > 1 and day.startswith(name)]
        if not found:
            raise refusal
        return found[0]

    spells: list[tuple[int, int, int]] = []
    days: list[int] = []
    days_used = True
    for word in re.findall(r";|[^\s,;]+", _plain(text)):
        if clock := re.fullmatch(f"{_CLOCK}-{_CLOCK}", word):
            opens, closes = (int(clock[at]) * 60 + int(clock[at + 1] or 0) for at in (1, 3))
            # "9-5" would run overnight, which is hardly what it means.
            if opens >= 1440 or closes > 1440 or (closes <= opens and not clock[4]):
                raise refusal
            spells += [(day, opens, closes if closes > opens else closes + 1440) for day in days or range(7)]
            days_used = True
        elif word == ";" and days_used:
            days = []
        else:
            first, dash, last = word.partition("-")
            start, end = weekday(first), weekday(last if dash else first)
            days = ([] if days_used else days) + [(start + step) % 7 for step in range((end - start) % 7 + 1)]
            days_used = False
    if not spells or not days_used:
        raise refusal
    return spells


def check_hours(text: str) -> None:
    """For new input. What is stored already keeps the overnight meaning that it had."""
    parse_hours(text)
    for clock in re.finditer(f"{_CLOCK}-{_CLOCK}", _plain(text)):
        opens, closes = int(clock[1]), int(clock[3])
        if len(clock[3]) == 1 and 0 < closes < opens <= 12:
            minutes = clock[4] or "00"
            raise BadInput(
                f"{clock[0]} may end in the afternoon or the next morning; "
                f"write {closes + 12}:{minutes} or 0{closes}:{minutes}."
            )


def _plain(text: str) -> str:
    return re.sub(r"\s*(?:[-–]|\bto\b)\s*", "-", text.strip().lower()).replace(ALWAYS, "0-24")


def compute_open_periods(hours: str, period: Period, timezone: str) -> list[Period]:
    """The parts of a period that are open by the local clock, in order."""
    spells = parse_hours(hours)
    first, last = (to_datetime(instant, timezone).date() for instant in (period.start, period.end))
    midnights = (
        datetime.combine(first + timedelta(days=offset), time(), ZoneInfo(timezone))
        for offset in range(-1, (last - first).days + 1)
    )
    found = spans_of(
        (
            0,
            max(period.start, to_instant(midnight + timedelta(minutes=opens))),
            min(period.end, to_instant(midnight + timedelta(minutes=closes))),
        )
        for midnight in midnights
        for day, opens, closes in spells
        if day == midnight.weekday()
    )
    merged = merge_spans(found.take(found.start < found.end))
    return [Period(*ends) for ends in zip(merged.start.tolist(), merged.end.tolist(), strict=True)]

"""Alerts' events in words, for mail."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from api.operations.reports.phrases import name_input
from api.sending.mail import one_line
from twin.building import Zone


def _zone_label(zone: Mapping[str, Any]) -> str:
    names = {field: zone[field] for field in ("id", "global_id", "name", "long_name", "storey")}
    return one_line(Zone(**names, footprint=None, floor_m=None, height_m=None).label)


def _tell(event: Mapping[str, Any]) -> str:
    alert, estimate = event["data"], event["data"]["estimate"]

    def local(text: str) -> str:
        return f"{datetime.fromisoformat(text):%a %d %b %Y, %H:%M}"

    why = f" ({alert['cleared_because']})" if alert["cleared_because"] else ""
    lines = [
        f"{_zone_label(alert['zone'])}, {one_line(alert['zone']['storey'])}",
        f"Alert {alert['id']} {event['type'].removeprefix('alert.')}{why} on {local(event['timestamp'])}.",
        f"Rule: {alert['rule']}, at {alert['threshold']:g} or more from {local(alert['started_at'])}.",
        f"Stress when it opened: {estimate['stress']:.0f} (interval {estimate['stress_low']:.0f} to "
        f"{estimate['stress_high']:.0f}). Peak: {alert['peak']:.0f}.",
        f"Driver: {name_input(alert['driver'])}.",
        not alert["cleared_at"] and f"Try: {alert['action']}",
        alert["note"] and f"Note: {alert['note']}",
        f"Predicted by {estimate['model']}. Evidence: {estimate['evidence']}.",
    ]
    return "\n".join(line for line in lines if line)


def word_alerts(events: Sequence[Mapping[str, Any]]) -> tuple[str, str]:
    """The subject and text of one mail for them all."""
    first = events[0]["data"]
    verbs = [event["type"].removeprefix("alert.") for event in events]
    news = (
        f"alert {verbs[0]} in {_zone_label(first['zone'])}"
        if len(events) == 1
        else "alerts: " + ", ".join(f"{verbs.count(verb)} {verb}" for verb in dict.fromkeys(verbs))
    )
    return f"{first['building']}, stress {news}", "\n\n".join(map(_tell, events))

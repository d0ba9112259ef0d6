"""Opening and clearing alerts from each zone's last minutes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from api.operations.alerts.records import Opening, announce
from api.operations.estimates import Estimate, compute_estimates
from api.operations.zones import ZoneName, name_fields
from inference.alerts.actions import choose_driver, suggest_action
from inference.alerts.rules import LATEST, Rule, find_sharing, find_sustained, follow_open, follow_sensors
from inference.alerts.sensors import Sensor, read_heard
from inference.models.active import read_active_model
from inference.scoring.channels import read_channels
from inference.scoring.timeline import Timeline
from twin import times
from twin.building import Building, Zone
from twin.spans import Spans, spans_of
from twin.store import alerts, buildings, geometry, predictions
from twin.store.alerts import StoredAlert
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.schema import DRIVERS
from twin.times import MINUTE, SECOND, Period
from twin.zoning.hours import compute_open_periods

WATCH_EVERY_S = 5


@dataclass
class _Verdict:
    """What one rule calls for."""

    rule: Rule
    opening: Spans
    changed: list[StoredAlert] = field(default_factory=list)


def watch_alerts(database: Database, clock: Callable[[], int]) -> Iterator[None]:
    """Any number of workers may run this. It writes only when there is news."""
    with database.read() as transaction:
        sites = buildings.list_sites(transaction)
    for site in sites:
        with database.read() as transaction:
            verdicts = _judge(transaction, site, clock() // SECOND * SECOND)
        if any(verdict.opening.size or verdict.changed for verdict in verdicts):
            with database.write() as transaction:
                alerts.lock_alerts(transaction, site)
                # Again, since another worker may have got there first.
                now = clock() // SECOND * SECOND
                for verdict in _judge(transaction, site, now):
                    _apply_changes(transaction, site, verdict, now)
                    _open_alerts(transaction, site, verdict, now)
        yield


def stop_watching(alert: StoredAlert, now: int) -> StoredAlert:
    return alert._replace(cleared_at=now, cleared_because="no longer watched")


def _judge(transaction: Transaction, site: Site, now: int) -> list[_Verdict]:
    rules = [Rule(**document) for document in alerts.read_rules(transaction, site)]
    if not rules:
        return []
    zones = geometry.read_building(transaction, site).zones
    covered = [{zone.id: zone for zone in zones if rule.covers(zone)} for rule in rules]
    finished = now // MINUTE * MINUTE
    last = alerts.read_last_minutes(
        transaction, sorted(set().union(*covered)), Period(now - LATEST - MINUTE, finished)
    )
    ends = dict(zip(last["zone_id"].tolist(), (last["time"] + MINUTE).tolist(), strict=True))
    still_open = alerts.list_alerts(transaction, site, "open")

    @cache
    def is_open(hours: str | None) -> bool:
        return not hours or bool(compute_open_periods(hours, Period(now, now + SECOND), site.timezone))

    verdicts = []
    for rule, watched in zip(rules, covered, strict=True):
        ours = {alert.zone_id: alert for alert in still_open if alert.rule == rule.name}
        high = [
            zone_id
            for zone_id in last["zone_id"][last["stress"] >= rule.threshold].tolist()
            if zone_id in watched and zone_id not in ours and is_open(watched[zone_id].hours)
        ]
        dropped = [stop_watching(alert, now) for alert in ours.values() if alert.zone_id not in watched]
        kept = [alert for alert in ours.values() if alert.zone_id in watched]
        opening = _find_opening(transaction, site, rule, {zone_id: ends[zone_id] for zone_id in high})
        verdicts.append(_Verdict(rule, opening, dropped + _follow(transaction, site, rule, kept, ends, now)))
    return verdicts


def _find_opening(transaction: Transaction, site: Site, rule: Rule, ends: Mapping[int, int]) -> Spans:
    windows = spans_of((zone_id, end - rule.minutes * MINUTE, end) for zone_id, end in ends.items())
    if not windows.size:
        return windows
    # Minutes from before a zone's last alert cleared do not count towards its next.
    cleared = alerts.read_last_cleared(transaction, site, rule.name, since=int(windows.start.min()))
    is_new = windows.start >= np.array([cleared.get(zone_id, 0) for zone_id in ends])
    return windows.take(
        is_new & find_sustained(rule, alerts.read_windows(transaction, windows), windows.size)
    )


def _follow(
    transaction: Transaction,
    site: Site,
    rule: Rule,
    kept: Sequence[StoredAlert],
    ends: Mapping[int, int],
    now: int,
) -> list[StoredAlert]:
    """Those that change."""
    if not kept:
        return []
    end = np.array([ends.get(alert.zone_id, 0) for alert in kept])
    # Only minutes that end after it opened, and none for a zone without recent data.
    opened = np.array([alert.opened_at for alert in kept]) // MINUTE * MINUTE
    start = np.minimum(np.maximum(end - rule.clear_minutes * MINUTE, opened), end)
    windows = Spans(np.array([alert.zone_id for alert in kept]), start, end)
    rows = alerts.read_windows(transaction, windows, with_inputs=True)
    drivers = read_active_model(transaction, site).drivers
    had_inputs, had_sensors = zip(*(_parse_had(alert.inputs, drivers) for alert in kept), strict=True)
    had = np.array([[driver in inputs for driver in DRIVERS] for inputs in had_inputs])
    clears, had, missing = follow_open(rule, rows, had)
    heard = read_heard(transaction, windows, also=set().union(*had_sensors))
    is_too_new = (start == end) & (end > 0)
    peaks = np.array([alert.peak for alert in kept])
    np.maximum.at(peaks, rows["each"], rows["stress"].round(2))
    changed = []
    for at in np.flatnonzero(~is_too_new).tolist():
        alert, inputs = kept[at], list(compress(DRIVERS, had[at]))
        sensors = had_sensors[at] | find_sharing(heard[at], inputs)
        has_all, lost = follow_sensors(sensors, heard[at])
        lost.update(compress(DRIVERS, missing[at]))
        if not end[at]:
            # With no prediction at all, the geometry is only unused.
            lost.discard("geometry")
        after = alert._replace(
            peak=float(peaks[at]),
            inputs=_write_had(inputs, sensors),
            missing=" ".join(sorted(lost, key=DRIVERS.index)),
        )
        if clears[at] and has_all:
            after = after._replace(cleared_at=now, cleared_because="recovered")
        if after != alert:
            changed.append(after)
    return changed


def _write_had(inputs: Iterable[str], sensors: Iterable[Sensor]) -> str:
    """Such as `temperature noise noise:17 noise:18`."""
    return " ".join([*inputs, *(f"{name}:{series_id}" for name, series_id in sorted(sensors))])


def _parse_had(text: str, drivers: Sequence[str]) -> tuple[set[str], set[Sensor]]:
    """Without what only an earlier model read, which would be waited for in vain."""
    words = [parts for word in text.split() if (parts := word.partition(":"))[0] in drivers]
    return {name for name, _, _ in words}, {Sensor(name, int(id_)) for name, _, id_ in words if id_}


def _apply_changes(transaction: Transaction, site: Site, verdict: _Verdict, now: int) -> None:
    alerts.update_alerts(transaction, verdict.changed)
    announce(transaction, site, "cleared", [alert for alert in verdict.changed if alert.cleared_at], now)


def _open_alerts(transaction: Transaction, site: Site, verdict: _Verdict, now: int) -> None:
    rule, windows = verdict.rule, verdict.opening
    if not windows.size:
        return
    building = geometry.read_building(transaction, site)
    estimates = compute_estimates(transaction, predictions.read_sums(transaction, windows), "zone_id")
    minutes, peaks = alerts.read_windows(transaction, windows), np.zeros(windows.size)
    np.maximum.at(peaks, minutes["each"], minutes["stress"].round(2))
    warm = _find_warm(transaction, site, building, windows)
    rows: list[dict[str, Any]] = []
    for zone_id, start, peak, heard in zip(
        windows.owner.tolist(),
        windows.start.tolist(),
        peaks.tolist(),
        read_heard(transaction, windows),
        strict=True,
    ):
        # On PostgreSQL, an undo may have taken its minutes since they were judged.
        if zone_id in estimates:
            estimate = Estimate(**estimates[zone_id])
            opening = _explain(site, rule, building.zones_by_id[zone_id], start, estimate, zone_id in warm)
            had = _write_had(estimate.inputs, find_sharing(heard, estimate.inputs))
            known = {"inputs": had, "missing": "", "opening": opening.model_dump_json()}
            rows.append({"rule": rule.name, "zone_id": zone_id, "opened_at": now, "peak": peak, **known})
    announce(transaction, site, "opened", alerts.add_alerts(transaction, site, rows), now)


def _find_warm(transaction: Transaction, site: Site, building: Building, windows: Spans) -> set[int]:
    """A trained model may blame cold, which must not be met with cooling."""
    timeline = Timeline(windows._replace(start=windows.end - MINUTE), 0)
    zone_ids = timeline.ranges.owner.tolist()
    channels, _ = read_channels(
        transaction, timeline, frozenset({"temperature"}), list(map(building.floor_share, zone_ids))
    )
    if "temperature" not in channels:
        return set()
    place, zone_id, _ = timeline.minutes()
    above = channels["temperature"].reshape(-1, 60)[place] > site.neutral_temperature
    return set(zone_id[above.any(axis=1)].tolist())


def _explain(site: Site, rule: Rule, zone: Zone, start: int, estimate: Estimate, is_warm: bool) -> Opening:
    driver = choose_driver(estimate.drivers, estimate.inputs)
    measure, action = suggest_action(driver, zone.type, is_warm=is_warm)
    return Opening(
        zone=ZoneName(**name_fields(zone)),
        started_at=times.to_datetime(start, site.timezone),
        threshold=rule.threshold,
        driver=driver,
        action=action,
        measure=measure,
        estimate=estimate,
    )

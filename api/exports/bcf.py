"""Hot spots as BCF 3.0: a topic for each zone with events of high stress."""

import io
import re
import uuid
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

import shapely

from api.exports.snapshot import Snapshot
from api.exports.viewpoints import ASPECT, FIELD_OF_VIEW_DEG, Viewpoint, compute_viewpoint, draw_view
from api.operations.episodes import Episode
from api.wording import describe_model
from twin.building import Zone

_AUTHOR, _TYPE, _STATUS, _LABEL = "Roomtone", "Issue", "Open", "Stress"
_MOST_EVENTS = 5


def as_bcf(snapshot: Snapshot, hot_spots: Mapping[Zone, Sequence[Episode]], created: datetime) -> bytes:
    """Zones and each one's events come worst first."""
    labels = sorted({label for events in hot_spots.values() for label in _labels(snapshot, events[0])})
    project = str(_guid(snapshot.building.global_id or snapshot.name))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:

        def write(name: str, root: Element) -> None:
            archive.writestr(name, tostring(root, "utf-8", xml_declaration=True))

        write("bcf.version", _tag("Version", VersionId="3.0"))
        write(
            "project.bcfp",
            _tag("ProjectInfo", _tag("Project", _text("Name", snapshot.name), ProjectId=project)),
        )
        lists = (
            _tag("TopicTypes", _text("TopicType", _TYPE)),
            _tag("TopicStatuses", *(_text("TopicStatus", status) for status in (_STATUS, "Closed"))),
            _tag("TopicLabels", *(_text("TopicLabel", label) for label in labels)),
        )
        write("extensions.xml", _tag("Extensions", *lists))
        for zone, events in hot_spots.items():
            # The same worst event is the same topic, so importing it again adds no second one.
            topic = _guid(project, zone.global_id, str(zone.id), events[0].start.isoformat())
            view = compute_viewpoint(snapshot.building, zone)
            write(f"{topic}/markup.bcf", _markup(snapshot, zone, events, topic, created))
            write(f"{topic}/viewpoint.bcfv", _visualisation(snapshot, zone, view, events[0].colour, topic))
            caption = (
                f"{zone.label} · {zone.storey}\nPredicted stress {events[0].stress:.0f}, {_when(events[0])}"
            )
            caption += "\nSIMULATED DATA" if snapshot.simulated else ""
            archive.writestr(
                f"{topic}/snapshot.png", draw_view(snapshot, zone, view, events[0].colour, caption)
            )
    return buffer.getvalue()


def _guid(*facts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\n".join(("Roomtone", *facts))))


def _tag(name: str, *children: Element, **attributes: str) -> Element:
    element = Element(name, attributes)
    element.extend(children)
    return element


def _text(name: str, text: object) -> Element:
    element = Element(name)
    element.text = str(text)
    return element


def _vector(name: str, values: Iterable[float]) -> Element:
    return _tag(name, *(_text(axis, f"{value:.6f}") for axis, value in zip("XYZ", values, strict=True)))


def _labels(snapshot: Snapshot, worst: Episode) -> list[str]:
    driver = [f"Driver: {worst.driver}"] if worst.driver else []
    return [_LABEL, *driver, f"Evidence: {worst.evidence}", *(["Simulated"] if snapshot.simulated else [])]


def _when(event: Episode) -> str:
    end = f"{event.end:%H:%M}" if event.end.date() == event.start.date() else f"{event.end:%Y-%m-%d %H:%M}"
    return f"{event.start:%Y-%m-%d %H:%M} to {end}"


def _markup(
    snapshot: Snapshot, zone: Zone, events: Sequence[Episode], guid: str, created: datetime
) -> Element:
    worst = events[0]
    title = f"High stress in {zone.label}" + (f": {worst.driver}" if worst.driver else "")
    files = _text("Viewpoint", "viewpoint.bcfv"), _text("Snapshot", "snapshot.png")
    topic = _tag(
        "Topic",
        _text("Title", f"[Simulated] {title}" if snapshot.simulated else title),
        _tag("Labels", *(_text("Label", label) for label in _labels(snapshot, worst))),
        _text("CreationDate", created.isoformat(timespec="seconds")),
        _text("CreationAuthor", _AUTHOR),
        _text("Description", _description(snapshot, zone, events)),
        _tag("Viewpoints", _tag("ViewPoint", *files, Guid=_guid(guid))),
        Guid=guid,
        TopicType=_TYPE,
        TopicStatus=_STATUS,
    )
    return _tag("Markup", topic)


def _description(snapshot: Snapshot, zone: Zone, events: Sequence[Episode]) -> str:
    worst, record = events[0], snapshot.record(zone)
    kind = (
        "a part of the space"
        if zone.part_of
        else "a room found between walls,"
        if zone.derived
        else "the space"
    )
    lines = [
        f"{zone.label} on {zone.storey} is {kind} with GlobalId {zone.global_id}.",
        f"Events of high stress: {len(events)}, for {sum(event.high_minutes for event in events):,} minutes in all. "
        f"The worst ({worst.start.tzinfo} time):",
    ]
    for event in events[:_MOST_EVENTS]:
        exposure = "" if event.high_person_hours is None else f", {event.high_person_hours:,.1f} person-hours"
        lines.append(
            f"- {_when(event)}: stress {event.stress:.0f} (interval {event.stress_low:.0f} to "
            f"{event.stress_high:.0f}), peak {event.peak_stress:.0f}{exposure}; driver: {event.driver or 'none'}."
        )
    lines += [
        f"Inputs of the worst: {', '.join(worst.inputs)}. Assumed: {', '.join(worst.assumed) or 'none'}.",
        describe_model(worst.model, worst.evidence),
    ]
    if record["restoration"] is not None and not record["restoration_extrapolated"]:
        lines.append(
            f"Restoration {record['restoration']:.0f} (interval {record['restoration_low']:.0f} to "
            f"{record['restoration_high']:.0f}); model {record['restoration_model']}, "
            f"evidence: {record['restoration_evidence']}."
        )
    return "\n".join([*lines, snapshot.notice])


def _components(zones: Iterable[Zone]) -> list[Element]:
    """A derived room is in no model. BCF takes only a well-formed GlobalId."""
    return [
        _tag("Component", IfcGuid=zone.global_id)
        for zone in zones
        if not zone.derived and re.fullmatch(r"[0-9A-Za-z_$]{22}", zone.global_id)
    ]


def _visualisation(snapshot: Snapshot, zone: Zone, view: Viewpoint, colour: str, topic: str) -> Element:
    space = _components([zone])
    covering = [
        other
        for other in snapshot.building.zones
        if other.not_floor and other.storey == zone.storey and other.global_id != zone.global_id
    ]
    visibility = _tag(
        "Visibility",
        _tag("ViewSetupHints", SpacesVisible="true"),
        _tag("Exceptions", *_components(covering)),
        DefaultVisibility="true",
    )
    colours = [_tag("Color", _tag("Components", *space), Color=colour[1:].upper())] if space else []
    camera = _tag(
        "PerspectiveCamera",
        _vector("CameraViewPoint", view.eye),
        _vector("CameraDirection", view.direction),
        _vector("CameraUpVector", view.up),
        _text("FieldOfView", FIELD_OF_VIEW_DEG),
        _text("AspectRatio", ASPECT),
    )
    cut = _tag(
        "ClippingPlane", _vector("Location", (*view.target[:2], view.cut_m)), _vector("Direction", (0, 0, 1))
    )
    return _tag(
        "VisualizationInfo",
        _tag("Components", _tag("Selection", *space), visibility, _tag("Coloring", *colours)),
        camera,
        _tag("Lines", *_outline(zone, view.cut_m - 0.01)),
        _tag("ClippingPlanes", cut),
        Guid=_guid(topic),
    )


def _outline(zone: Zone, level_m: float) -> list[Element]:
    """Where the model has no space of this shape to select."""
    pieces = shapely.get_parts(zone.footprint) if zone.footprint and (zone.part_of or zone.derived) else ()
    return [
        _tag("Line", _vector("StartPoint", (*start, level_m)), _vector("EndPoint", (*end, level_m)))
        for piece in pieces
        for start, end in pairwise(piece.exterior.coords)
    ]

"""Commands that make predictions and show them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, Typer

from api.cli.files import check_output
from api.cli.options import AsJson, BuildingKey, From, To, ZoneKey, open_building, open_store
from api.cli.output import Columns, print_json, print_table, progress, say, say_model
from twin.errors import BadInput
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.estimates import Estimate
    from twin.store.buildings import Site
    from twin.store.database import Database

commands = Typer()


def _main_driver(estimate: "Estimate") -> str | None:
    from api.exports.snapshot import main_driver

    return main_driver(vars(estimate))


_ESTIMATE_COLUMNS: Columns = {
    "stress": lambda value: round(value.stress),
    "band": "band",
    "gsr_z": "gsr_z",
    "low": "low",
    "high": "high",
    "main driver": _main_driver,
    "coverage": "coverage",
    "assumed": "assumed",
}
_ZONE_COLUMNS: Columns = {"zone": "name", "long name": "long_name", "storey": "storey"}
_NOTHING = "No predictions there; load readings with `roomtone ingest`, then run `roomtone infer`."


def score_all(database: "Database") -> int:
    """Score what is due at this moment, and give the number of minutes written."""
    from inference.scoring.spread import back_fill
    from twin import times
    from twin.store.stale import measure_backlog

    def backlog() -> int:
        with database.read() as transaction:
            return measure_backlog(transaction, now)

    now, written = times.now(), 0
    with progress("Scoring") as advance:
        total = max(backlog(), 1)
        for minutes in back_fill(database, now):
            written += minutes
            advance(max(0, 1 - backlog() / total))
    return written


@commands.command("infer")
def infer(as_json: AsJson = False) -> None:
    """Score all that is stale, then exit."""
    with open_store() as database:
        minutes = score_all(database)
    if as_json:
        print(json.dumps({"minutes": minutes}))
    else:
        say(f"Scored {counted(minutes, 'zone-minute')}." if minutes else "Predictions are up to date.")


@commands.command("stress")
def list_stress(
    zone: ZoneKey,
    start: From = None,
    end: To = None,
    step: Annotated[str, Option(help="Such as 1s, 15m, 1h or 1d.")] = "1h",
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Show a zone's stress over time. Gaps are left out."""
    from api.operations import stress
    from api.operations.answers import all_pages
    from twin.times import parse_period

    with open_building(building) as (database, site):
        period = parse_period(start, end, site.timezone)
        points = all_pages(lambda cursor: stress.list_stress(database, site, zone, period, step, cursor))
        if as_json:
            print_json(points)
        else:
            _print_estimates(list(points), {"time": "time", **_ESTIMATE_COLUMNS}, site)


@commands.command("latest")
def show_latest(building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Show each zone's last value and its age."""
    from api.operations import stress

    with open_building(building) as (database, site):
        latest = stress.show_latest(database, site)
    if as_json:
        print_json(latest)
        return
    known = [zone for zone in latest.zones if isinstance(zone, stress.ZoneLatest)]
    _print_estimates(
        known,
        {**_ZONE_COLUMNS, "as of": lambda zone: "now" if zone.live else zone.time, **_ESTIMATE_COLUMNS},
        site,
    )
    say(f"Without data: {counted(len(latest.zones) - len(known), 'zone')}.")


@commands.command("worst")
def rank_zones(
    start: From = None,
    end: To = None,
    by: Annotated[Literal["person_hours", "hours", "mean"] | None, Option(help="What to rank by.")] = None,
    limit: Annotated[int, Option(min=1, help="How many zones.")] = 10,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Rank zones by time in high stress."""
    from api.operations import stress
    from twin.times import parse_period

    with open_building(building) as (database, site):
        ranking = stress.rank_zones(
            database, site, parse_period(start, end, site.timezone), by=by, limit=limit
        )
    if as_json:
        print_json(ranking)
        return
    exposure = {"hours high": "high_hours", "person-hours": "high_person_hours"}
    _print_estimates(ranking.zones, {**_ZONE_COLUMNS, **exposure, **_ESTIMATE_COLUMNS}, site)
    say(
        f"Ranked by {ranking.ranked_by.replace('_', '-')}. Without data: {counted(ranking.zones_without_data, 'zone')}."
    )


@commands.command("heatmap")
def show_heatmap(
    storey: Annotated[str, Option(help="Its name or GlobalId.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A .png, .geojson or .json file.")] = None,
    at: Annotated[str | None, Option(help="An instant, or now. Otherwise the mean over the period.")] = None,
    start: From = None,
    end: To = None,
    layer: Annotated[
        str, Option(help="Or geometry, openness, enclosure, daylight, integration and so on.")
    ] = "stress",
    cells: Annotated[bool, Option("--cells", help="Give each cell in JSON and GeoJSON too.")] = False,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Draw or list a storey's stress, or a spatial layer."""
    from api.operations import heatmaps, layers

    check_output(output, *((".png", ".geojson", ".json") if layer == "stress" else (".png", ".json")))
    if layer != "stress" and (start or end):
        raise BadInput(
            "Only stress has a mean over a period; for a channel, give --at in place of --from and --to."
        )
    suffix = output and output.suffix.lower()
    shown: heatmaps.Heatmap | layers.Layer
    with open_building(building) as (database, site):
        if layer == "stress":
            period = heatmaps.parse_moment(at, start, end, site.timezone)
            shown, geometry = heatmaps.show_heatmap(
                database, site, storey, period, by_cell=cells or suffix == ".png"
            )
        else:
            shown, geometry = layers.show_layer(database, site, storey, layer, at)
    if output and suffix == ".png":
        from api.pictures.heatmap import draw_heatmap
        from api.pictures.layers import draw_layer

        output.write_bytes(
            draw_layer(shown, geometry) if isinstance(shown, layers.Layer) else draw_heatmap(shown, geometry)
        )
    elif output and suffix == ".geojson" and isinstance(shown, heatmaps.Heatmap):
        output.write_text(heatmaps.heatmap_as_geojson(shown, geometry).model_dump_json(), encoding="utf-8")
    elif output:
        output.write_text(shown.model_dump_json(), encoding="utf-8")
    if as_json:
        print_json(shown)
    elif output:
        say(f"Wrote {output}.")
    elif isinstance(shown, layers.Layer):
        print_table(shown.zones, {**_ZONE_COLUMNS, shown.label.lower(): "value"})
        say(shown.meaning + (f" Model {shown.model}, evidence: {shown.evidence}." if shown.model else ""))
    else:
        _print_estimates(
            [zone for zone in shown.zones if zone.stress is not None],
            {**_ZONE_COLUMNS, **_ESTIMATE_COLUMNS},
            site,
        )


def _print_estimates(values: "Sequence[Estimate]", columns: Columns, site: "Site") -> None:
    if not print_table(values, columns):
        say(_NOTHING)
    for model, evidence in sorted({(value.model, value.evidence) for value in values}):
        say_model(model, evidence)
    if beyond := sum(bool(value.outside_s) for value in values):
        say(
            f"In {beyond:,} of these, an input was beyond what the model was trained on, and was held at that limit."
        )
    if site.simulated:
        say("This building and its readings are simulated.")

"""The command that tries a scenario."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from api.cli.files import check_output, read_document
from api.cli.options import AsJson, BuildingKey, open_building
from api.cli.output import Columns, as_text, print_json, print_table, progress, say, say_model
from twin.errors import BadInput
from twin.wording import labelled

if TYPE_CHECKING:
    from api.operations.whatif.results import Pair, WhatIf, ZoneOutcome

commands = Typer()

_MOST_ROWS, _MOST_CROWD_ROWS = 30, 8

_COLUMNS: Columns = {
    "zone": "name",
    "long name": "long_name",
    "role": "role",
    "stress": lambda zone: from_to(zone.stress) or ("no data" if zone.baseline is None else "unknown"),
    "Δ gsr_z": "delta",
    "interval": lambda zone: (
        None if zone.delta is None else f"{zone.delta_low:+z.2f} to {zone.delta_high:+z.2f}"
    ),
    "high person-hours": lambda zone: from_to(zone.high_person_hours),
    "restoration": lambda zone: (
        from_to(zone.restoration) if zone.restoration and zone.restoration.delta else None
    ),
    "drivers": lambda zone: [
        f"{name} {part:+.2f}" for name, part in zone.drivers.items() if abs(part) >= 0.005
    ],
    "conditions": lambda zone: [
        f"{name} {from_to(pair)}" for name, pair in zone.conditions.items() if pair.delta
    ],
}
_CROWD_COLUMNS: Columns = {
    "place": lambda row: f"{row.name} ({row.kind})" if hasattr(row, "kind") else row.name,
    "people an hour": lambda row: f"{row.flow_before:,.0f} → {row.flow_after:,.0f}",
    "Fruin level": lambda row: f"{row.level_before or '-'} → {row.level_after or '-'}",
}
_ASSUMED_COLUMNS: Columns = {
    "assumed": "name",
    "type of space": "type",
    "zones": "zones",
    "value": lambda figure: " to ".join(
        dict.fromkeys(f"{end:,g}" for end in (figure.lowest, figure.highest))
    ),
}


def from_to(pair: "Pair | None") -> str | None:
    digits = 0 if pair and max(pair.baseline, pair.scenario) >= 100 else 1
    return f"{pair.baseline:,.{digits}f} → {pair.scenario:,.{digits}f}" if pair else None


@commands.command("whatif")
def whatif(
    scenario: Annotated[Path, Argument(exists=True, dir_okay=False, help="A TOML or JSON file.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", dir_okay=False, help="A PNG of before, after and the difference."),
    ] = None,
    storey: Annotated[
        str | None, Option(help="For the picture. By default, the one that changes most.")
    ] = None,
    cells: Annotated[bool, Option("--cells", help="With --json, every cell too.")] = False,
    save: Annotated[
        bool, Option("--save", help="Keep it and its result, under its name or its file's.")
    ] = False,
    replace: Annotated[bool, Option("--replace", help="With --save, in place of one of that name.")] = False,
    job: Annotated[
        bool, Option("--job", help="Queue it for a server or worker, and return at once.")
    ] = False,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Replay a period with changes, and compare it with things as they are. No recording is altered."""
    from api.operations import jobs
    from api.operations.job_kinds import WhatIfJob
    from api.operations.whatif import saved
    from api.operations.whatif.results import WhatIf
    from api.operations.whatif.run import picture_whatif, run_whatif
    from inference.scenarios.scenario import parse_scenario

    if save + job + bool(output) > 1 or (save and cells):
        raise BadInput("Give only one of --save, --job and -o, and --cells without --save.")
    check_output(output, ".png")
    parsed = parse_scenario(read_document(scenario))
    with open_building(building) as (database, site):
        if job:
            queued = jobs.submit(database, site, "whatif", WhatIfJob.of(parsed, cells=cells))
            if as_json:
                print_json(queued)
            else:
                say(f"Queued as job {queued.id}; follow it with `roomtone jobs`.")
            return
        with progress("Replaying") as report:
            if save:
                named = parsed.model_copy(update={"name": parsed.name or scenario.stem})
                name = saved.save(database, site, named, replace=replace, on_progress=report).name
                result = WhatIf.model_validate_json(saved.read_saved_result(database, site, name))
            elif output:
                result, picture = picture_whatif(database, site, parsed, storey, report)
                output.write_bytes(picture)
                result.cells = result.cells if cells else None
            else:
                result = run_whatif(database, site, parsed, cells=cells, on_progress=report)
    (print_json if as_json else print_whatif)(result)


def print_whatif(result: "WhatIf") -> None:
    def size(zone: "ZoneOutcome") -> tuple[float, float]:
        return abs(zone.delta or 0), abs(zone.restoration.delta) if zone.restoration else 0

    building = labelled(result.building, simulated=result.simulated)
    say(f"{building}, {result.basis}, {as_text(result.start)} to {as_text(result.end)}")
    say(result.summary)
    say()
    touched = sorted((zone for zone in result.zones if zone.role != "unchanged"), key=size, reverse=True)
    if print_table(touched[:_MOST_ROWS], _COLUMNS):
        if len(touched) > _MOST_ROWS:
            say(f"… and {len(touched) - _MOST_ROWS} zones that change less; --json has them all.")
        say()
    for case in (case for case in result.crowds if case.zones or case.links):
        say(f"At the peak, with {' and '.join(case.changes) or 'the new geometry'}:")
        for rows in (case.zones, case.links):
            if print_table(rows[:_MOST_CROWD_ROWS], _CROWD_COLUMNS):
                say()
    if print_table(result.assumptions, _ASSUMED_COLUMNS):
        say()
    for line in [*result.unanswered, *result.notes, result.claim]:
        say(line)
    say_model(result.model, result.evidence)

"""Commands on saved scenarios."""

from typer import Context, Typer

from api.cli.options import AsJson, BuildingKey, has_subcommand, open_building
from api.cli.output import Columns, print_json, print_list, progress, say
from api.cli.whatif import from_to, print_whatif

scenarios_group = Typer()

_COLUMNS: Columns = {
    "scenario": "name",
    "changes": lambda saved: len(saved.scenario.change),
    "high person-hours": lambda saved: saved.last_run and from_to(saved.last_run.high_person_hours),
    "ran": lambda saved: saved.last_run and saved.last_run.ran_at,
    "model": lambda saved: saved.last_run and saved.last_run.model,
    "revision": lambda saved: saved.last_run and saved.last_run.revision,
    "": lambda saved: "outdated" if saved.outdated else "",
}


@scenarios_group.callback(invoke_without_command=True)
def list_scenarios(context: Context, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List the saved scenarios, or show, run or delete one."""
    if has_subcommand(context):
        return
    from api.operations.whatif import saved

    with open_building(building) as (database, site):
        found = saved.list_saved(database, site)
    if_empty = "There are none; save one with `roomtone whatif FILE --save`."
    if found and site.simulated and not as_json:
        say("This building is simulated.")
    print_list(found, _COLUMNS, as_json=as_json, if_empty=if_empty)


@scenarios_group.command("show")
def show_scenario(name: str, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Print the result of its last run."""
    from api.operations.whatif import saved
    from api.operations.whatif.results import WhatIf

    with open_building(building) as (database, site):
        result = WhatIf.model_validate_json(saved.read_saved_result(database, site, name))
    (print_json if as_json else print_whatif)(result)


@scenarios_group.command("run")
def run_scenario(name: str, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Run it again, on today's model and geometry, and keep the new result."""
    from api.operations.whatif import saved

    with open_building(building) as (database, site), progress("Replaying") as report:
        result = saved.run_and_record(database, site, saved.show_saved(database, site, name).scenario, report)
    (print_json if as_json else print_whatif)(result)


@scenarios_group.command("delete")
def delete_scenario(name: str, building: BuildingKey = None) -> None:
    """Delete it and its result."""
    from api.operations.whatif import saved

    with open_building(building) as (database, site):
        saved.delete_saved(database, site, name)
    say(f"Deleted {name}.")

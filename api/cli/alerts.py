"""Commands on alerts and their rules."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer

from api.cli.options import AsJson, BuildingKey, OneZone, has_subcommand, open_building
from api.cli.output import Columns, print_json, print_list, print_table, say
from twin.errors import BadInput

if TYPE_CHECKING:
    from api.operations.alerts.records import Alert

alerts_group, _rules_group = Typer(), Typer()
alerts_group.add_typer(_rules_group, name="rules")

AlertId = Annotated[int, Argument(metavar="ID", help="From `roomtone alerts`.")]
Note = Annotated[str | None, Option(help="Kept with the alert, and sent with it.")]


def _state(alert: "Alert") -> str:
    why = alert.cleared_because or (alert.waiting_for and f"lost {', '.join(alert.waiting_for)}")
    return f"{alert.state} ({why})" if why else alert.state


def _stress(alert: "Alert") -> str:
    estimate = alert.estimate
    return f"{estimate.stress:.0f} ({estimate.stress_low:.0f}-{estimate.stress_high:.0f})"


_ALERT_COLUMNS: Columns = {
    "id": "id",
    "opened": "opened_at",
    "zone": lambda alert: alert.zone.name,
    "rule": "rule",
    "state": _state,
    "stress": _stress,
    "evidence": lambda alert: alert.estimate.evidence + (", simulated data" if alert.simulated else ""),
    "driver": "driver",
    "try": "action",
}
_RULE_COLUMNS: Columns = {
    "rule": "name",
    "where": lambda rule: [*rule.storeys, *rule.types, *rule.zones] or "the whole building",
    "zones": "watched",
    "opens": lambda rule: f"at {rule.threshold:g} or more for {rule.duration}",
    "clears": lambda rule: f"below {rule.clear_below:g} for {rule.clear_after}",
}


@alerts_group.callback(invoke_without_command=True)
def list_alerts(
    context: Context,
    every: Annotated[bool, Option("--all", help="Cleared ones too.")] = False,
    zone: OneZone = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """List open alerts, acknowledge or clear one, or set the rules."""
    if has_subcommand(context):
        return
    from api.operations.alerts import records, rules
    from api.operations.answers import all_pages

    with open_building(building) as (database, site):
        found = all_pages(
            lambda cursor: records.list_alerts(database, site, "all" if every else "open", zone, cursor)
        )
        hint = (
            "" if rules.list_rules(database, site) else " Add a rule with `roomtone alerts rules set NAME`."
        )
        print_list(
            found, _ALERT_COLUMNS, as_json=as_json, if_empty=f"No {'' if every else 'open '}alerts.{hint}"
        )


@alerts_group.command("acknowledge")
def acknowledge_alert(
    alert: AlertId, note: Note = None, building: BuildingKey = None, as_json: AsJson = False
) -> None:
    """Say that an alert has been seen. It stays open until its zone recovers."""
    _mark(alert, "acknowledged", note, building, as_json)


@alerts_group.command("clear")
def clear_alert(
    alert: AlertId, note: Note = None, building: BuildingKey = None, as_json: AsJson = False
) -> None:
    """Clear an alert by hand, as when a sensor has gone for good."""
    _mark(alert, "cleared", note, building, as_json)


def _mark(
    alert_id: int,
    event: Literal["acknowledged", "cleared"],
    note: str | None,
    building: str | None,
    as_json: bool,
) -> None:
    from api.operations.alerts import records

    with open_building(building) as (database, site):
        alert = records.mark_alert(database, site, alert_id, event, note)
    if as_json:
        print_json(alert)
    else:
        say(f"Alert {alert.id} in {alert.zone.name} is {_state(alert)}.")


@_rules_group.callback(invoke_without_command=True)
def list_rules(context: Context, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List the rules that open and clear alerts, or set or remove one."""
    if has_subcommand(context):
        return
    from api.operations.alerts import rules

    with open_building(building) as (database, site):
        print_list(rules.list_rules(database, site), _RULE_COLUMNS, as_json=as_json, if_empty="No rules.")


@_rules_group.command("set")
def set_rule(
    name: str,
    zone: Annotated[list[str] | None, Option("--zone", "-z", help="Only these zones.")] = None,
    zone_type: Annotated[list[str] | None, Option("--type", help="Only these types of space.")] = None,
    storey: Annotated[list[str] | None, Option(help="Only these storeys.")] = None,
    threshold: Annotated[float | None, Option(help="The stress that opens an alert. By default, 75.")] = None,
    duration: Annotated[str | None, Option(help="How long it must last. By default, 10m.")] = None,
    clear_below: Annotated[float | None, Option(help="By default, 10 under the threshold.")] = None,
    clear_after: Annotated[str | None, Option(help="How long it must stay below. By default, 5m.")] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Add a rule for `serve` or `worker` to watch, or replace the one of that name."""
    from pydantic import ValidationError

    from api.operations.alerts import rules

    where = {"name": name, "zones": zone, "types": zone_type, "storeys": storey}
    when = {
        "threshold": threshold,
        "duration": duration,
        "clear_below": clear_below,
        "clear_after": clear_after,
    }
    try:
        change = rules.RuleChange.model_validate(
            {key: value for key, value in (where | when).items() if value is not None}
        )
    except ValidationError:
        raise BadInput("That is not a stress; give a number from 1 to 99.") from None
    with open_building(building) as (database, site):
        rule = rules.set_rule(database, site, change)
    if as_json:
        print_json(rule)
    else:
        print_table([rule], _RULE_COLUMNS)


@_rules_group.command("remove")
def remove_rule(name: str, building: BuildingKey = None) -> None:
    """Remove a rule, and clear its open alerts."""
    from api.operations.alerts import rules

    with open_building(building) as (database, site):
        rules.remove_rule(database, site, name)
    say(f"Removed {name}.")

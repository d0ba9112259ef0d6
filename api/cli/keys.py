"""Commands on API keys."""

from typing import Annotated, Literal

from typer import Option, Typer

from api.cli.options import AsJson, open_store
from api.cli.output import print_json, print_list, say, warn

commands = Typer(help="Add, list and revoke API keys.", no_args_is_help=True)


@commands.command("add")
def add_key(
    name: str,
    scope: Annotated[
        Literal["read", "ingest", "manage"],
        Option(help="read queries, ingest only sends readings, manage does all."),
    ] = "read",
    building: Annotated[
        str | None, Option("--building", "-b", help="Limit the key to this building.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a key. It is shown once."""
    from api.operations import keys
    from api.operations.buildings import find_site

    with open_store() as database:
        key = keys.add_key(database, name, scope, None if building is None else find_site(database, building))
    if as_json:
        print_json(key)
    else:
        say(key.key)
        warn("Keep it now: only its hash is stored.")


@commands.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    from api.operations import keys

    columns = {name.replace("_", " "): name for name in keys.KeyInfo.model_fields}
    with open_store() as database:
        print_list(
            keys.list_keys(database), columns, as_json=as_json, if_empty="No keys; see `roomtone keys add`."
        )


@commands.command("revoke")
def revoke_key(name: str) -> None:
    """End a key's access at once."""
    from api.operations import keys

    with open_store() as database:
        keys.revoke_key(database, name)
    say(f"Revoked {name}.")

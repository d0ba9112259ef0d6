"""The page rewords the server's cures by their text, so each is provoked here from the real server."""

import httpx2
import pytest
import shapely

from tests.support.browser import watched_page
from tests.support.ifc import IfcBuilder

AT = "2021-03-02 08:00"


@pytest.fixture(scope="module")
def client(server):
    headers = {"Authorization": f"Bearer {server.key}"}
    with httpx2.Client(base_url=f"{server.url}/api/v1/buildings/1", headers=headers, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def reword(browser, server):
    script = "async ([name, text]) => (await import('./viewer/data/wording.js'))[name](text)"

    def reword(message, name="inPageWords"):
        text = page.evaluate(script, [name, message])
        assert "--" not in text, text
        assert "roomtone" not in text, text
        return text

    with watched_page(browser, server.url) as page:
        page.goto(f"{server.url}/")
        yield reword


@pytest.mark.parametrize(
    ("table", "options", "cure"),
    [
        ("a,noise\nb,50", {}, "choose the one that holds the time."),
        (f"time,zone,a\n{AT},Loud,50", {}, "say what its columns hold."),
        (f"time,noise\n{AT},50", {}, "choose the zone where it was measured."),
        (f"time,zone,co2,Temp 1,Temp 2\n{AT},Loud,600,21,22", {}, "choose which one to read."),
        (f"time,device,noise\n{AT},mic,50", {}, "once you place them under Devices."),
        (
            f"time,zone,noise\n{AT},Loud,50\n{AT},Attic,50",
            {},
            "as device names and place those under Devices.",
        ),
        (
            f"time,zone,noise\n{AT},Loud,50",
            {"zone": "Quiet"},
            "with the chosen zone; check the zone, or say what the column holds.",
        ),
        (f'time,zone,co2\n{AT},Loud,"1,250"', {}, "choose the decimal mark."),
        ("time,zone,noise\n2150-03-02 08:00,Loud,50", {}, "check the time zone."),
    ],
)
def test_a_doubt_about_a_file_names_a_control(client, reword, table, options, cure):
    preview = client.post("loads/preview", files={"file": ("a.csv", table)}, data=options).json()
    result = preview["result"]
    doubts = (
        result["notes"] + [row["reason"] for row in result["rejected"]] if result else [preview["question"]]
    )
    assert cure in " ".join(reword(doubt, "inFileWords") for doubt in doubts)


@pytest.mark.parametrize(
    ("path", "body", "cure"),
    [
        ("sensors", [{"name": "gate", "zone": "Loud", "across": "Store"}], "under Links in Set up first."),
        ("sensors", [{"name": "gate", "zone": "Attic"}], "There is no zone 'Attic'; check its name."),
        ("sensors", [{"name": "gate", "retired": True}], "has no place to retire from."),
        ("alerts/99/clear", {}, "has no alert 99."),
        ("alert-rules", {"name": "None", "zones": ["Loud"], "storeys": ["Cellar"]}, "names; widen it."),
        (
            "whatif",
            {"change": [{"channel": "noise", "add": 1, "zones": "Loud", "storeys": "Cellar"}]},
            "zone matches it; choose another place.",
        ),
        ("whatif", {"change": [{"kind": "close", "links": [["Loud", "Store"]]}]}, "; choose another place."),
    ],
)
def test_a_refusal_names_no_command(client, reword, path, body, cure):
    assert reword(client.post(path, json=body).json()["detail"]).endswith(cure)


def test_a_zone_with_no_recording_is_sent_to_the_typical_day(client, reword):
    result = client.post("whatif", json={"change": [{"channel": "noise", "add": 1}]}).json()
    assert "a typical day, under Period, covers them" in reword(
        " ".join(result["unanswered"] + result["notes"])
    )


def test_a_revision_that_changed_after_its_preview_is_checked_again(client, reword, tmp_path):
    model = IfcBuilder(building="<b>Works")
    model.room("Store", model.storey("Cellar", -3), shapely.box(0, 0, 4, 4))
    reply = client.post("ifc", files={"file": ("a.ifc", model.write(tmp_path / "a.ifc").read_bytes())})
    assert reword(reply.json()["detail"]).endswith("is kept; check the files again.")


def test_parts_that_hold_a_device_say_how_to_move_it(client, reword):
    part = client.put("zones/Store/parts", json={"parts": 2}).json()["items"][0]
    client.post("sensors", json=[{"name": "mic", "zone": str(part["id"])}]).raise_for_status()
    refusal = client.delete(f"zones/{part['part_of']}/parts").json()["detail"]
    assert reword(refusal).endswith("with an earlier date to take their history along.")

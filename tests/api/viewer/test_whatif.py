import json
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx2
import pytest
import shapely
from playwright.sync_api import expect

from tests.support.browser import check_accessible, watched_page
from tests.support.ifc import IfcBuilder
from tests.support.server import running_server, wait_for

QUIETER = {"change": [{"channel": "noise", "add": -6, "zones": ["Loud"]}]}
WALL = {"kind": "partition", "zones": ["Loud"], "line": [[500_005, 5_400_000], [500_005, 5_400_004]]}


@pytest.fixture
def post(server):
    headers = {"Authorization": f"Bearer {server.key}"}

    def send(path, body):
        url = f"{server.url}/api/v1/buildings/1/{path}"
        return httpx2.post(url, json=body, headers=headers, timeout=30).raise_for_status().json()

    return send


def link(server, scenario, **view):
    text = scenario if isinstance(scenario, str) else json.dumps(scenario)
    return f"{server.url}/?{urlencode({'mode': 'whatif', 'storey': 'Up / 1?', 'scenario': text} | view)}"


def press(page, name):
    page.locator("#panel").get_by_role("button", name=name, exact=True).click()


def zone(page, name):
    return page.locator(".zone", has_text=name)


def scenario_with(page, text):
    """The one in the address, once that holds `text`."""
    page.wait_for_function(
        "text => new URLSearchParams(location.search).get('scenario')?.includes(text)", arg=text
    )
    return json.loads(parse_qs(urlsplit(page.url).query)["scenario"][0])


def _write_two_rooms(path):
    model = IfcBuilder()
    ground = model.storey("Ground", 0)
    model.room("West", ground, shapely.box(0, 0, 4, 5))
    model.room("East", ground, shapely.box(4.2, 0, 10, 5))
    model.element("IfcWall", ground, model.body(shapely.box(4, 0, 4.2, 5)))
    return model.write(path)


def loud_stress(result):
    return next(found["stress"] for found in result["zones"] if found["name"] == "Loud")


def shown(delta):
    return f"Loud: {delta:+.1f} points".replace("-", "−")


def test_a_slider_and_a_zone_give_the_difference_that_the_api_gives(page, post):
    page.get_by_role("button", name="What if").click()
    press(page, "Noise")
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    zone(page, "Loud").tap()
    stress = loud_stress(post("whatif", QUIETER))
    assert stress["delta"] < -0.5
    expect(zone(page, "Loud")).to_contain_text(shown(stress["delta"]))
    expect(zone(page, "Quiet")).to_contain_text("Quiet: 0.0 points")
    expect(zone(page, "<script>")).to_contain_text("unknown")
    expect(page.locator("#legend")).to_contain_text("less stress")
    check_accessible(page)

    for side, field in [("Before", "baseline"), ("After", "scenario")]:
        press(page, side)
        expect(zone(page, "Loud")).to_have_text(f"Loud: {stress[field]:.0f}")
        expect(page.locator("#legend")).to_contain_text(f"Mean stress {side.lower()}")

    page.get_by_role("button", name="Explore").click()
    expect(page.locator(".whatif")).to_have_count(0)
    page.get_by_role("button", name="What if").click()
    expect(page.locator(".change")).to_contain_text("Noise −6 dBA")


def test_a_slow_reply_never_lands_on_a_newer_one(page, server, post):
    held = []
    page.route("**/whatif?*", lambda route: route.continue_() if held else held.append(route))
    page.goto(link(server, QUIETER))
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("slider", name="Change").fill("10")
    louder = shown(loud_stress(post("whatif", scenario_with(page, '"add":10')))["delta"])
    expect(zone(page, "Loud")).to_contain_text(louder)
    with page.expect_request_finished(lambda request: request == held[0].request):
        held[0].continue_()
    press(page, "Result")
    expect(page.locator(".summary")).to_contain_text("higher in 1 zone")
    expect(zone(page, "Loud")).to_contain_text(louder)


def test_a_job_is_cancelled_on_the_server(page, server, api):
    page.route("**/whatif?*", lambda route: route.continue_(url=f"{route.request.url}&job=true"))
    with page.expect_response(lambda reply: reply.status == 202) as queued:
        page.goto(link(server, QUIETER | {"typical_day": True, "from": "2021-01-01", "to": "2029-01-01"}))
    with page.expect_response("**/cancel"):
        press(page, "Cancel")
    assert api(f"jobs/{queued.value.json()['id']}")["state"] == "cancelled"
    expect(page.get_by_role("button", name="Run again")).to_be_visible()


def test_a_link_is_closed_by_keyboard(page, server):
    page.goto(link(server, {}))
    press(page, "Close a link")
    for name in ("Quiet", "<script>"):
        zone(page, name).press("Enter")
    expect(page.locator(".change")).to_contain_text("Quiet – <script>")
    expect(page.locator(".drawn .barred")).to_have_count(1)


def test_a_wall_is_removed_between_two_clicked_zones(browser, tmp_path):
    with (
        running_server(env={"ROOMTONE_HOME": tmp_path, "ROOMTONE_ANALYSE": "space"}) as server,
        watched_page(browser, server.url) as page,
    ):
        headers = {"Authorization": f"Bearer {server.key}"}
        url = f"{server.url}/api/v1/buildings"
        model = _write_two_rooms(tmp_path / "rooms.ifc").read_bytes()
        httpx2.post(url, files={"file": ("a.ifc", model)}, headers=headers, timeout=60).raise_for_status()
        wait_for(lambda: httpx2.get(f"{url}/1", headers=headers).json()["analysis"]["awaits"] != "space")
        page.goto(f"{server.url}/?mode=whatif#key={server.key}")
        press(page, "Remove a wall")
        for name in ("West", "East"):
            zone(page, name).click()
        expect(page.locator(".change")).to_contain_text("Wall removedWest – East")
        expect(page.locator(".drawn .joined-zones")).to_have_count(1)
        expect(zone(page, "West")).to_contain_text("points", timeout=60_000)
        check_accessible(page)
        press(page, "Result")
        expect(page.locator(".figures").first.get_by_role("button")).to_have_count(2)
        check_accessible(page)


def test_an_assumption_is_replaced_and_what_the_model_cannot_answer_is_named(page, server):
    changes = [
        {"kind": "absorption", "zones": "Loud", "ceiling_share": 0.6},
        {"channel": "co2", "add": "-50 ppm"},
    ]
    page.goto(link(server, {"change": changes}, tab="result"))
    expect(page.locator(".unknown")).to_contain_text("does not read CO₂")
    before = zone(page, "Loud").text_content()
    page.get_by_label("Reverberation time").first.fill("4")
    page.keyboard.press("Enter")
    assert scenario_with(page, "assume")["assume"][0]["reverberation_s"] == 4
    expect(zone(page, "Loud")).not_to_have_text(before)
    expect(page.locator(".whatif [aria-busy=true]")).to_have_count(0)
    check_accessible(page)


def test_a_measure_is_tried_saved_compared_reopened_and_deleted(page, server, post, api):
    name = "<script>=SUM(A1)/安静?"
    post("scenarios", QUIETER | {"name": name})
    page.goto(link(server, {}, tab="measures"))
    page.get_by_role("button", name="Try Sound absorbers").click(timeout=30_000)
    press(page, "Saved")
    page.get_by_label("Name of the scenario").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Replace")).to_be_focused()
    page.get_by_label("Name of the scenario").fill("Panels")
    press(page, "Save")
    for each in (name, "Panels"):
        page.get_by_role("checkbox", name=each).check()
    press(page, "Compare side by side")
    dialog = page.get_by_role("dialog", name="Scenarios side by side")
    expect(dialog.get_by_role("columnheader")).to_have_text(["Scenario", "Panels", name])
    expect(dialog).to_contain_text("Absorption 60%")
    check_accessible(page)

    dialog.get_by_role("button", name=f"Open {name}").click()
    expect(page.locator(".change")).to_contain_text("Noise −6 dBA")
    press(page, "Saved")
    press(page, f"Delete {name}")
    press(page, "Delete for good")
    expect(page.locator(".kept")).to_have_count(1)
    assert [each["name"] for each in api("buildings/1/scenarios")["items"]] == ["Panels"]


def test_a_refused_or_broken_scenario_says_why_and_shows_no_outcome(browser, server):
    with watched_page(browser, server.url, expected_error="status of 4") as page:
        page.goto(f"{link(server, QUIETER)}#key={server.key}")
        expect(zone(page, "Loud")).to_contain_text("points")
        page.get_by_label("Hours").fill("teatime")
        page.keyboard.press("Enter")
        expect(page.locator(".run")).to_contain_text("write hours like")
        expect(zone(page, "Loud")).not_to_contain_text("points")

        page.goto(link(server, {"change": [WALL]}))
        expect(page.locator(".run")).to_contain_text("this runs by itself once they are")
        page.goto(link(server, '{"change":[{"chan'))
        expect(page.locator(".glance")).to_contain_text("cannot be read")
        page.goto(link(server, {"from": 1, "change": [{"kind": "partition", "line": "x"}, {"channel": 3}]}))
        expect(page.locator(".run")).to_contain_text("Change 1")


def test_a_read_key_runs_a_scenario_and_is_offered_no_way_to_save(browser, server):
    headers = {"Authorization": f"Bearer {server.key}"}
    made = httpx2.post(f"{server.url}/api/v1/keys", json={"name": "guest", "scope": "read"}, headers=headers)
    with watched_page(browser, server.url) as page:
        page.goto(f"{link(server, QUIETER, tab='saved')}#key={made.json()['key']}")
        expect(zone(page, "Loud")).to_contain_text("points")
        expect(page.locator(".whatif")).to_contain_text("Your key cannot save")
        expect(page.locator(".whatif form")).to_have_count(0)

import io
import re
from statistics import NormalDist

import httpx2
import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect

from inference.scale import colour_of
from tests.support.browser import watched_page
from tests.support.command import roomtone
from tests.support.ifc import IfcBuilder
from tests.support.server import running_server

STOREY = "buildings/1/storeys/Ground"
HALL = shapely.box(0, 0, 20, 16) | shapely.box(20, 0, 40, 2)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """An analysed hall with a narrow arm, a room with readings, one without, and a roof over them all."""
    home = tmp_path_factory.mktemp("layers")
    model = IfcBuilder()
    ground = model.storey("Ground", 0)
    rooms = {"Hall": HALL, "Plant": shapely.box(24, 6, 30, 12), "Bare": shapely.box(32, 6, 38, 12)}
    for name, outline in rooms.items():
        model.room(name, ground, outline)
        model.element("IFCWALL", ground, model.body(outline.buffer(0.3, join_style="mitre") - outline))
    model.room("Roof", ground, shapely.box(31, 5, 39, 13))
    readings = home / "readings.csv"
    readings.write_text("time,zone,noise\n2021-03-02T01:00Z,Hall,70\n2021-03-02T01:00Z,Plant,90\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROOMTONE_HOME", str(home))
        patch.setenv("ROOMTONE_ANALYSE", "space")
        roomtone("import", model.write(home / "hall.ifc"), "--timezone", "UTC")
        roomtone("ingest", readings)
        roomtone("infer")
    with running_server(env={"ROOMTONE_HOME": home}) as server:
        yield server


def zone(page, name):
    return page.locator("#plan").get_by_role("button", name=f"{name}:")


def colours_on_screen(page, *points):
    west, _, east, north = HALL.bounds
    box = zone(page, "Hall").bounding_box()
    screen = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    scale = box["width"] / (east - west)
    return [
        screen.getpixel((box["x"] + (x - west) * scale, box["y"] + (north - y) * scale)) for x, y in points
    ]


def like(colour):
    return pytest.approx(tuple(bytes.fromhex(colour[1:])), abs=8)


def value_at(cells, x, y):
    places = list(zip(cells["column"], cells["row"], strict=True))
    return cells["value"][places.index((round(x / cells["grid_m"]), round(y / cells["grid_m"])))]


def test_stress_varies_cell_by_cell_and_reaches_the_walls(page, api):
    [hall] = api("buildings/1/zones/Hall/stress?from=2021-03-02T01:00&to=2021-03-02T01:01&step=1m")["items"]
    offsets = api(f"{STOREY}/offsets")
    middle, arm = (
        colour_of(100 * NormalDist().cdf(hall["gsr_z"] + value_at(offsets, *point)))
        for point in [(5, 4), (36, 1)]
    )
    *inside, wall, outside = colours_on_screen(page, (5, 4), (36, 1), (36, 1.9), (36, 2.15), (36, 2.6))
    assert inside[0] != like(arm)
    assert inside == [like(middle), like(arm), like(arm)]
    assert (wall, outside) == (like("#2a3442"), like("#f3f5f7"))
    expect(zone(page, "Bare")).to_have_attribute("fill", "url(#no-data)")


def test_a_time_without_data_clears_the_cells(page):
    page.get_by_label("Time at the building").fill("2021-03-05T01:00")
    expect(zone(page, "Hall")).to_have_text("Hall: no data")
    assert page.locator("#cells").evaluate(
        "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.every(byte => !byte)"
    )


def test_the_pages_normal_distribution_is_right(page):
    levels = [step / 4 for step in range(-24, 25)]
    stress = page.evaluate("async z => z.map((await import('./viewer/data/shading.js')).stressAt)", levels)
    assert stress == pytest.approx([100 * NormalDist().cdf(level) for level in levels], abs=1e-5)


def test_a_metric_has_its_scale_meaning_and_values_and_lives_in_the_url(page, api):
    layer = api(f"{STOREY}/layers/openness")
    page.get_by_label("Layer").select_option("Openness")
    expect(page).to_have_url(re.compile("layer=openness"))
    page.reload()
    expect(page.locator("#evidence")).to_have_text(layer["meaning"])
    expect(page.locator(".ramp .muted span")).to_have_text(["0", "0.5", "1"])
    expect(page.locator("#time")).to_be_hidden()
    [bare] = (each for each in layer["zones"] if each["name"] == "Bare")
    for place in (".labels", "#panel"):
        assert f"{bare['value']:.2f}" in page.locator(place).text_content()
    assert colours_on_screen(page, (5, 4)) == [
        like(layer["colours"][round(100 * value_at(layer["cells"], 5, 4))])
    ]
    page.get_by_label("Layer").select_option("Stress")
    expect(page.locator("#shown-time")).to_have_text("Tue 2 Mar 2021, 01:00")


def test_a_room_under_a_roof_offers_the_estimate_which_is_no_reading(page):
    expect(page.locator(".not-floor")).to_have_text("Roof: no data")
    zone(page, "Bare").click()
    expect(page.locator("#banner")).to_be_hidden()
    page.get_by_role("button", name="See the geometry-only estimate").click()
    expect(page.locator("#banner")).to_be_visible()
    expect(page.locator("#legend")).to_contain_text("Geometry-only estimate (gsr_z)")
    expect(page.locator(".headline")).to_contain_text(re.compile(r"Estimate onlyInterval [+−]\d\.\d\d to"))
    expect(page.locator("#panel")).to_contain_text("Evidence: literature")
    expect(page.locator(".curve")).to_have_count(0)


def test_what_waits_for_analysis_says_so(page):
    expect(page.locator("#analysis")).to_have_text("Daylight analysis is off")
    expect(page.locator("#analysis progress")).to_have_count(0)
    page.get_by_label("Layer").select_option("Daylit share")
    expect(page.locator("#notice")).to_contain_text("will appear once the storey is analysed")
    expect(zone(page, "Hall")).to_have_text("Hall: not analysed yet")


def test_an_analysis_that_will_run_shows_its_progress(page):
    page.route("**/service?", lambda route: route.fulfill(json={"analyses": ["space", "daylight"]}))
    page.reload()
    expect(page.locator("#analysis")).to_have_text("Daylight analysis: 0 of 1 storey")


def test_an_edit_arrives_by_itself_and_an_excluded_zone_leaves_the_ranking_but_not_the_plan(browser, server):
    with watched_page(browser, server.url) as page:
        page.goto(f"{server.url}/?at=2021-03-02T01:00Z#key={server.key}")
        worst = page.get_by_role("list", name="Worst zones").locator("strong")
        expect(worst).to_contain_text(["Hall"])
        for excluded, names in [(False, ["Plant", "Hall"]), (True, ["Hall"])]:
            httpx2.patch(
                f"{server.url}/api/v1/buildings/1/zones/Plant",
                json={"excluded": excluded, "type": "shop"},
                headers={"Authorization": f"Bearer {server.key}"},
            ).raise_for_status()
            expect(worst).to_have_text(names, timeout=30_000)
        expect(page.get_by_role("list", name="Other zones")).to_contain_text(re.compile("Plant.*excluded"))
        expect(zone(page, "Plant")).to_have_attribute("fill", re.compile("^#"))
        zone(page, "Plant").click()
        expect(page.get_by_role("row", name="Type")).to_have_text("TypeShop")
        expect(page.get_by_role("row", name="Ceiling height")).to_contain_text("3.0 m")


def test_restoration_shows_advice_and_marks_what_the_model_does_not_cover(browser, server):
    headers = {"Authorization": f"Bearer {server.key}"}
    zones = f"{server.url}/api/v1/buildings/1/zones"
    httpx2.patch(f"{zones}/Plant", json={"type": "plant"}, headers=headers).raise_for_status()
    bare = httpx2.get(f"{zones}/Bare/restoration", headers=headers).json()
    with watched_page(browser, server.url) as page:
        page.goto(server.link)
        page.get_by_label("Layer").select_option("Restoration")
        expect(zone(page, "Plant")).to_have_accessible_name(re.compile("not covered by the model"))
        zone(page, "Bare").focus()
        page.keyboard.press("Enter")
        panel = page.locator("#panel")
        expect(panel.locator(".headline .chip")).to_have_text(f"{bare['score']:.0f}")
        expect(panel.locator(".advice li").first).to_contain_text(bare["advice"][0]["text"], ignore_case=True)
        expect(panel.get_by_role("row", name="Daylight assumed")).to_be_visible()
        expect(panel).to_contain_text("Evidence: literature.")

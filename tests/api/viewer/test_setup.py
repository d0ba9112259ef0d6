"""Set up, in a store of its own. The first test starts it from nothing."""

import httpx2
import openpyxl
import pytest
import shapely
from playwright.sync_api import expect

from tests.support.browser import check_accessible, watched_page
from tests.support.ifc import IfcBuilder, write_small_office
from tests.support.server import running_server
from tests.support.setup_steps import choose_readings, confirm_load, import_model, load_readings, open_section

ROOMS = ["Hall", "<script>", "会议室"]


def _write_model(path, rooms=ROOMS):
    model = IfcBuilder(building="Works")
    ground = model.storey("Ground", 0)
    for index, name in enumerate(rooms):
        model.room(name, ground, shapely.box(12 * index, 0, 12 * index + 10, 8))
    return model.write(path)


def _write(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding)
    return path


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    env = {"ROOMTONE_HOME": tmp_path_factory.mktemp("setup"), "ROOMTONE_ANALYSE": "none"}
    with running_server(env=env) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    headers = {"Authorization": f"Bearer {server.key}"}
    with httpx2.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=60) as client:
        yield client


@pytest.fixture
def stored(client):
    return lambda path, **query: client.get(f"buildings/1/{path}", params=query).json()["items"]


@pytest.fixture
def page(browser, server, client, tmp_path):
    if not client.get("buildings").json()["items"]:
        model = _write_model(tmp_path / "works.ifc").read_bytes()
        client.post("buildings", files={"file": ("works.ifc", model)}, data={"timezone": "Asia/Singapore"})
    with watched_page(browser, server.url) as page:
        page.goto(f"{server.url}/?mode=setup#key={server.key}")
        yield page


def _press(page, name):
    page.locator(".setup").get_by_role("button", name=name, exact=True).click()


def _control(page, label):
    return page.locator(".setup").get_by_label(label, exact=True)


def _pick(page, name):
    page.locator(".zone", has_text=f"{name}:").click()


def _is_said(page, text):
    expect(page.locator(".setup")).to_contain_text(text, timeout=20_000)


def test_an_empty_store_takes_a_model_and_tells_a_read_key_why_it_cannot(browser, server, client, tmp_path):
    reader = client.post("keys", json={"name": "visitor", "scope": "read"}).json()["key"]
    with watched_page(browser, server.url) as page:
        page.goto(f"{server.url}/#key={reader}")
        expect(page.get_by_text("Your key can look, but not add one")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Key", exact=True).fill(server.key)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Start with your building")).to_be_visible()
        check_accessible(page)
        import_model(page, _write_model(tmp_path / "works.ifc"))
    [building] = client.get("buildings").json()["items"]
    assert (building["name"], building["timezone"], building["zones"]) == ("Works", "Asia/Singapore", 3)


def test_each_doubt_about_a_file_is_settled_by_a_control_and_the_load_undone(page, stored, tmp_path):
    text = "time,Temp,TVOC,Sonde é\n03/04/2021 08:00,77,120,55\n03/04/2021 08:05,77,130,56\n"
    choose_readings(page, _write(tmp_path / "odd.csv", text, "cp1252"))
    for label, answer in [
        ("Encoding", "Western European (Windows)"),
        ("Zone", "会议室"),
        ("Date order", "Day, month, year"),
        ("Unit of Temp", "°F"),
        ("Unit of TVOC", "ppb"),
    ]:
        expect(_control(page, label)).to_have_class("asked", timeout=20_000)
        expect(page.locator(".setup")).not_to_contain_text("--")
        _control(page, label).select_option(label=answer)
    expect(page.locator(".asked")).to_have_count(0)
    _control(page, "Meaning of Sonde é").select_option("noise")
    _is_said(page, "6 new readings")
    check_accessible(page)
    assert stored("loads") == []

    confirm_load(page)
    first = stored("zones/会议室/readings", channel="temperature")[0]
    assert (first["time"], first["value"]) == ("2021-04-03T08:00:00+08:00", 25)
    _press(page, "Undo odd.csv")
    _press(page, "Remove its readings")
    _is_said(page, "6 readings removed")
    assert stored("zones/会议室/readings", channel="temperature") == []


def test_files_are_dropped_and_checked_in_turn(page):
    open_section(page, "Sensor files")
    dragged = page.evaluate_handle(
        """(text) => {
            const transfer = new DataTransfer();
            for (const name of ["one.csv", "two.csv"]) transfer.items.add(new File([text], name));
            return transfer;
        }""",
        "time,zone,co2\n2021-05-01 08:00,Hall,600\n",
    )
    target = page.locator(".setup-drop")
    target.dispatch_event("dragover", {"dataTransfer": dragged})
    expect(target).to_contain_class("over")
    target.dispatch_event("drop", {"dataTransfer": dragged})
    for name in ("one.csv", "two.csv"):
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        _is_said(page, "1 new reading")
        check_accessible(page)
        _press(page, "Skip this file")
    expect(target).to_have_class("setup-drop")


def test_one_of_two_sheets_that_overlap_is_chosen(page, stored, tmp_path):
    book = openpyxl.Workbook()
    for sheet, level in [(book.active, 40), (book.create_sheet("Calibrated"), 45)]:
        for row in [["time", "humidity (%)"], ["2021-07-01 08:00", level], ["2021-07-01 08:05", level]]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    choose_readings(page, tmp_path / "book.xlsx", "Hall")
    expect(_control(page, "Sheet")).to_have_class("asked")
    _is_said(page, "choose one sheet")
    check_accessible(page)
    _control(page, "Sheet").select_option("Calibrated")
    confirm_load(page)
    assert [found["value"] for found in stored("zones/Hall/readings", channel="humidity")] == [45, 45]


def test_a_zone_is_corrected_cut_joined_and_reset(page, client, stored):
    open_section(page, "Zones")
    _pick(page, "Hall")
    _control(page, "Long name").fill("=SUM(A1)")
    _control(page, "Type").select_option("shop")
    _control(page, "Opening hours").fill("Mo-Fr 08:00-18:00")
    _control(page, "Exclude from rankings").check()
    _press(page, "Save zone")
    expect(page.get_by_role("heading", name="Hall =SUM(A1)")).to_be_visible()
    zone = client.get("buildings/1/zones/Hall").json()
    assert (zone["type"], zone["hours"], zone["excluded"]) == ("shop", "Mo-Fr 08:00-18:00", True)
    check_accessible(page)
    _press(page, "Reset to the model")
    expect(_control(page, "Long name")).to_have_value("")

    _press(page, "Draw a cut")
    box = page.locator(".zone", has_text="Hall:").bounding_box()
    for ordinal, down in [("first", 0.2), ("second", 0.8)]:
        _is_said(page, f"{ordinal} point")
        page.mouse.click(box["x"] + box["width"] / 4, box["y"] + box["height"] * down)
    _is_said(page, "Split into 2 parts")
    areas = sorted(zone["area_m2"] for zone in stored("zones") if zone["part_of"])
    assert areas == pytest.approx([20, 60], abs=1)
    _press(page, "Join the parts")
    expect(page.locator(".zone")).to_have_count(3)


def test_a_link_is_added_changed_removed_and_reset(page, stored):
    open_section(page, "Links")
    _is_said(page, "No way in: 3 zones")
    _pick(page, "Hall")
    _press(page, "Add a link")
    _control(page, "Width (m)").fill("2.4")
    _pick(page, "<script>")
    _press(page, "Save link")
    expect(page.locator(".setup-links circle")).to_have_count(1)
    _press(page, "Change link to <script>")
    _control(page, "Direction").select_option("in")
    check_accessible(page)
    _press(page, "Save link")
    _is_said(page, "2.4 m, only in")
    assert [(link["source_name"], link["one_way"]) for link in stored("links")] == [("<script>", True)]
    _press(page, "Remove link to <script>")
    expect(page.locator(".setup-links circle")).to_have_count(0)
    _press(page, "Reset link to <script>")
    _is_said(page, "Nothing leads to this zone")


def test_a_device_is_placed_on_the_plan_moved_with_a_date_and_listed(page, stored, tmp_path):
    load_readings(page, _write(tmp_path / "d.csv", "time,device,co2\n2021-05-01 08:00,<b>omni,600\n"))
    _press(page, "Place devices")
    _is_said(page, "In no zone (1)")
    _press(page, "<b>omni")
    for zone, since, action in [("Hall", "", "Place device"), ("会议室", "2021-06-01T09:00", "Move device")]:
        expect(page.get_by_role("button", name=action)).to_be_visible()
        _pick(page, zone)
        expect(_control(page, "Zone").locator(":checked")).to_have_text(zone)
        _control(page, "Since").fill(since)
        _press(page, action)
        expect(page.locator(".zone", has_text=f"{zone}: 1 device, 1 to check")).to_be_visible()
    assert [place["from"] for place in stored("sensors")[0]["history"]] == [None, "2021-06-01T09:00:00+08:00"]
    check_accessible(page)

    _press(page, "‹ All devices")
    page.get_by_text("Import a list of devices").click()
    _control(page, "Device list").set_input_files(_write(tmp_path / "list.csv", "device,zone\nmic,Hall\n"))
    _press(page, "Import list")
    expect(page.locator(".zone", has_text="Hall: 1 device")).to_be_visible()


def test_a_counter_is_put_on_an_entrance_and_retired(page, client, stored):
    reading = {"sensor": "gate", "time": "2021-05-01T08:00", "count_in": 12}
    client.post("buildings/1/readings", json={"readings": [reading]}).raise_for_status()
    open_section(page, "Devices")
    _press(page, "gate")
    _control(page, "Zone").select_option(label="Hall")
    _control(page, "On the way to").select_option(label="Outside")
    _press(page, "Place device")
    _is_said(page, "It is placed")
    expect(page.get_by_role("button", name="Move device")).to_be_visible()
    expect(_control(page, "On the way to")).to_have_value("outside")
    check_accessible(page)

    _control(page, "Since").fill("2021-06-01T09:00")
    _press(page, "Retire")
    _press(page, "Retire it")
    _is_said(page, "From the start to Tue 1 Jun 2021, 09:00")
    expect(page.get_by_role("button", name="Retire")).to_have_count(0)
    check_accessible(page)
    [stay] = next(found for found in stored("sensors") if found["name"] == "gate")["history"]
    assert stay["to"] == "2021-06-01T09:00:00+08:00"
    _press(page, "‹ All devices")
    _is_said(page, "Retired (1)")
    check_accessible(page)


def test_a_key_is_made_and_revoked(page, client):
    open_section(page, "Keys")
    _control(page, "Key name").fill("<portal>")
    _press(page, "Make key")
    made = {"Authorization": f"Bearer {_control(page, 'New key').input_value()}"}
    assert client.get("key", headers=made).json() == {"scope": "read", "building_id": 1}
    check_accessible(page)
    _press(page, "Revoke <portal>")
    _press(page, "End it now")
    _is_said(page, "<portal> is revoked")
    assert client.get("key", headers=made).status_code == 401


def test_a_revision_that_removes_a_zone_waits_for_consent(page, stored, tmp_path):
    _control(page, "Revised IFC file").set_input_files(_write_model(tmp_path / "new.ifc", ROOMS[:2]))
    _is_said(page, "2 zones kept, 0 added, 1 removed")
    _press(page, "Import revision")
    consent = page.get_by_label("Remove 1 zone")
    expect(consent).to_be_focused()
    consent.check()
    _press(page, "Import revision")
    _is_said(page, "The revision is imported")
    assert {zone["name"] for zone in stored("zones")} == set(ROOMS[:2])


def test_a_second_building_is_added_and_leads_to_its_own_sensor_files(page, client, tmp_path):
    import_model(page, write_small_office(tmp_path / "office.ifc"), "Europe/Berlin")
    expect(page.locator("#building :checked")).to_have_text("Small office")
    _is_said(page, "No file has been loaded yet")
    check_accessible(page)
    found = [(each["name"], each["timezone"]) for each in client.get("buildings").json()["items"]]
    assert found == [("Works", "Asia/Singapore"), ("Small office", "Europe/Berlin")]

    page.goto(page.url.partition("?")[0] + "?building=2")
    page.get_by_role("button", name="Load sensor files").click()
    expect(page.get_by_role("heading", name="Load sensor files")).to_be_visible()

from datetime import date

from api.operations.buildings import find_site
from api.operations.reports.nights import write_night
from api.queued_jobs import run_free_jobs
from tests.support.command import roomtone_json
from tests.support.store import add_building


def test_reports_are_made_as_jobs_and_read_only_through_their_building(connect, store):
    api = connect(store)
    reader = {"Authorization": f"Bearer {roomtone_json('keys', 'add', 'reader', '--scope', 'read')['key']}"}
    asked = {"from": "2026-03-02", "to": "2026-03-09"}
    assert api.post("/buildings/1/reports", json=asked, headers=reader).status_code == 403
    assert "not a day" in api.post("/buildings/1/reports", json={"date": "soon"}).json()["detail"]
    job = api.post("/buildings/1/reports", json=asked).json()
    run_free_jobs(store)
    made = api.get(f"/jobs/{job['id']}/result").json()
    assert made["period"] == "Monday 2 March 2026 to Sunday 8 March 2026"
    assert made["filename"] == "roomtone-1-2026-03-02-to-2026-03-08.html"

    write_night(store, find_site(store, "1"), date(2026, 3, 2))
    assert api.get("/buildings/1/reports?limit=1").json()["next"] == 2
    assert api.get("/buildings/1/reports?cursor=2", headers=reader).json() == {"items": [made], "next": None}
    for path in ("/buildings/1/reports", "/jobs"):
        assert api.get(f"{path}?cursor=0").json() == api.get(path).json()
    page = api.get("/buildings/1/reports/1/html", headers=reader)
    assert made["summary"] in page.text and "sandbox" in page.headers["Content-Security-Policy"]
    assert api.get("/buildings/1/reports/1/figures").json()["headline"] == made["summary"]

    other, _ = add_building(store)
    assert api.get(f"/buildings/{other.id}/reports/1/html").status_code == 404
    assert api.delete("/buildings/1/reports/1", headers=reader).status_code == 403
    assert [api.delete(f"/buildings/1/reports/{id_}").status_code for id_ in (1, 1, 2)] == [204, 404, 409]

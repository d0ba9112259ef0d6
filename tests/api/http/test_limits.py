import re
from types import SimpleNamespace

from api.http import limits


def refused_as_busy(client, full):
    """The routes that get 503 while that queue takes no more."""
    waiting = SimpleNamespace(tasks_waiting=limits.MAX_WAITING)
    client.app.state.queues = limits.new_queues() | {full: SimpleNamespace(statistics=lambda: waiting)}
    return {
        (method, path)
        for path, methods in client.get("/openapi.json").json()["paths"].items()
        for method in methods
        if client.request(method, "http://testserver" + re.sub(r"{\w+}", "advice", path)).status_code == 503
    }


def test_every_change_queues_and_only_scenarios_queue_as_runs(connect, store):
    client = connect(store)
    paths = client.get("/openapi.json").json()["paths"]
    changes = {(method, path) for path in paths for method in paths[path] if method != "get"}
    runs = {("post", f"/api/v1/buildings/{{building}}/{name}") for name in ("whatif", "advice", "scenarios")}

    assert refused_as_busy(client, "runs") == runs
    assert refused_as_busy(client, "writes") == changes - runs


def test_only_readings_may_hold_more_values(connect, store):
    client, body = connect(store), {"readings": [{"zone": "101", "noise": 50, "time": "x"}] * 70_000}

    assert client.post("/buildings/1/readings", json=body).status_code != 413
    assert client.patch("/buildings/1/zones/readings", json=body).status_code == 413

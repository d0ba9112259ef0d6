"""Scenarios and journeys through HTTP, on the demo station and on 1,000 zones."""

from statistics import median

import httpx2

from benchmarks.measure import run_command, scratch_store, seconds_of
from benchmarks.stations import FIRST_DAY, load_station, station_api
from tests.support.interchange import write_interchange
from twin.generate.station import write_station

# Each runs with several figures, so that no cache can hold its answer.
DEMO_SCENARIOS = {
    "noise in every zone (target 1 s)": lambda n: {"channel": "noise", "add": -3 - n},
    "ventilation in every zone": lambda n: {"kind": "ventilation", "scale": 2 + n},
    "a closed passage": lambda n: {"kind": "close", "zones": f"C0{4 + n}"},
    "a partition (target 3 s)": lambda n: {
        "kind": "partition",
        "zones": "C01",
        "line": [[n - 8, -5], [n - 8, 5]],
    },
    "a ceiling (target 3 s)": lambda n: {"kind": "ceiling", "zones": "C02", "add": -0.3 - n / 10},
    "a window (target 3 s)": lambda n: {"kind": "window", "zones": "C02", "width_m": 3 + n},
    "a skylight (target 3 s)": lambda n: {"kind": "skylight", "zones": "C03", "area_m2": 12 + n},
}
RUNS = 4


def _report(name: str, seconds: list[float]) -> float:
    print(f"  {name}: {median(seconds[1:]):.2f} s; the first {seconds[0]:.2f} s")
    return median(seconds[1:])


def _scenario(api: httpx2.Client, change: dict) -> float:
    def run() -> None:
        assert api.post("whatif", json=FIRST_DAY | {"change": [change]}).status_code == 200

    return seconds_of(run)


def _journey(api: httpx2.Client, origin: object, destination: object) -> float:
    asked = {"from": str(origin), "to": str(destination), "at": "2026-03-02T08:30"}
    return seconds_of(lambda: api.get("journey", params=asked).raise_for_status())


def main() -> None:
    with scratch_store() as (folder, env):
        load_station(write_station, folder, env)
        run_command("analyse", env=env)
        scoring_s = run_command("infer", env=env).seconds
        print(f"The demo station's day, which `infer` scores in {scoring_s:.1f} s")
        with station_api(env) as api:
            for name, change in DEMO_SCENARIOS.items():
                _report(name, [_scenario(api, change(n)) for n in range(RUNS)])
            ends = [("C10", "P06"), ("C12", "P11"), ("C09", "A02"), ("P06", "C11")]
            _report("a journey, three routes (target 0.2 s)", [_journey(api, *pair) for pair in ends])

    with scratch_store() as (folder, env):
        load_station(write_interchange, folder, env)
        scoring_s = run_command("infer", env=env).seconds - run_command("infer", env=env).seconds
        print(f"A day of 1,000 zones, scored in {scoring_s:.1f} s without start-up")
        with station_api(env) as api:
            zones = api.get("zones").json()["items"]
            halls = [zone["id"] for zone in zones if zone["type"] in ("hall", "platform")]
            changes = [{"zones": [zone], "channel": "noise", "add": -6} for zone in halls[:RUNS]]
            seconds = _report("noise in one zone", [_scenario(api, change) for change in changes])
            print(f"  {scoring_s / seconds:.0f} times as fast as scoring again (target 20)")
            _report("a journey", [_journey(api, halls[n], halls[-1 - n]) for n in range(RUNS)])

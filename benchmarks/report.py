"""A day's report on 1,000 zones, with the same weekday a week before as its usual."""

import json

from benchmarks.measure import run_command, scratch_store
from benchmarks.stations import load_station
from tests.support.interchange import write_interchange


def main() -> None:
    with scratch_store() as (folder, env):
        load_station(write_interchange, folder, env, days=(0, 7))
        day_s = run_command("infer", env=env).seconds / 2
        file = folder / "report.html"
        run = run_command("report", "--date", "2026-03-09", "-o", file, "--json", env=env)
        report = json.loads(run.output)
        print(
            f"{report['coverage']['zones_with_data']:,} zones with data, {len(report['usual']['zones']):,} compared "
            f"with their usual, {len(report['advice']['measures'])} measures scored"
        )
        print(
            f"  {run.seconds:.1f} s (target 60), {run.seconds / day_s:.1f} times the scoring of that day; "
            f"{run.peak_mb:.0f} MB of memory; a file of {file.stat().st_size / 1e6:.1f} MB"
        )

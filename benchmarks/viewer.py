"""The page in Chromium: its first plan, and scrubbing, on the demo station and on 1,000 zones."""

from dataclasses import dataclass
from statistics import median

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.measure import run_command, scratch_store
from benchmarks.stations import load_station
from tests.support.browser import running_chromium, watched_page
from tests.support.interchange import write_interchange
from tests.support.server import Server, running_server
from twin.generate.station import write_station

VISITS, STEPS, DRAG_MS = 4, 30, 4000

# A task queued from a frame's callback runs once that frame is painted.
_WATCH = """
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.firstPlan = new Promise((done) => {
  const isDrawn = () => document.querySelector('.zone[fill^="#"]');
  const look = () => isDrawn() ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
});
window.slideTo = (share) => {
  const slider = document.getElementById("slider");
  slider.value = Number(slider.min) + share * (slider.max - slider.min);
  slider.dispatchEvent(new Event("input"));
};
window.watchShown = (tell) => {
  const observer = new MutationObserver(tell);
  observer.observe(document.getElementById("shown-time"), { childList: true });
  return observer;
};
"""
_STEP = """async (share) => {
  const [start, label] = [performance.now(), document.getElementById("shown-time")];
  const before = label.textContent;
  slideTo(share);
  await new Promise((done) => {
    const observer = watchShown(() => label.textContent !== before && done(observer.disconnect()));
  });
  await painted();
  return performance.now() - start;
}"""
_DRAG = """async (length) => {
  const [frames, times] = [[await new Promise(requestAnimationFrame)], new Set()];
  const observer = watchShown(() => times.add(document.getElementById("shown-time").textContent));
  while (frames.at(-1) - frames[0] < length) {
    slideTo((frames.at(-1) - frames[0]) / length);
    frames.push(await new Promise(requestAnimationFrame));
  }
  observer.disconnect();
  return [frames, times.size];
}"""


@dataclass(frozen=True)
class Timing:
    first_plan_s: float
    step_ms: float


def _first_plan(page: Page, server: Server) -> float:
    page.add_init_script(_WATCH)
    page.goto(server.link)
    return page.evaluate("firstPlan") / 1000


def _scrub(page: Page, name: str) -> float:
    page.wait_for_selector(".measures", timeout=120_000)
    steps = [page.evaluate(_STEP, (step + 0.3) / STEPS) for step in range(STEPS)]
    frames, shown = page.evaluate(_DRAG, DRAG_MS)
    gaps = np.diff(frames)
    print(f"  {name}: a step is painted in {median(steps):.0f} ms, the slowest in {max(steps):.0f} ms")
    print(
        f"    dragging: frames of {np.median(gaps):.0f} ms, 95% within {np.quantile(gaps, 0.95):.0f} ms, "
        f"the longest {gaps.max():.0f} ms; {1000 * shown / DRAG_MS:.1f} new times a second"
    )
    return median(steps)


def time_page(browser: Browser, server: Server) -> Timing:
    """Every visit has an empty browser cache, and the first also meets a server that has just started."""
    visits = []
    for _ in range(VISITS):
        with watched_page(browser, server.url) as page:
            visits.append(_first_plan(page, server))
    print(f"  first plan (target 2 s): {median(visits[1:]):.2f} s; on a new server {visits[0]:.2f} s")
    with watched_page(browser, server.url) as page:
        _first_plan(page, server)
        step_ms = _scrub(page, f"{page.locator('.zone').count()} zones on the storey, with the ranking")
        page.locator(".zone-list button").first.click()
        page.wait_for_selector(".curve")
        _scrub(page, "with a zone's panel")
    return Timing(median(visits[1:]), step_ms)


def main() -> None:
    timings = []
    for name, write in {"The demo station": write_station, "1,000 zones": write_interchange}.items():
        with scratch_store() as (folder, env):
            load_station(write, folder, env)
            run_command("analyse", env=env)
            run_command("infer", env=env)
            print(f"{name}, analysed, with a day of predictions")
            with running_server(env=env) as server, running_chromium() as browser:
                timings.append(time_page(browser, server))
    small, large = timings
    print(
        f"Against the demo station, the first plan takes {large.first_plan_s / small.first_plan_s:.1f} times "
        f"as long, and a step {large.step_ms / small.step_ms:.1f} times"
    )

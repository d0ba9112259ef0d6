// Journey: the routes between two places, walked at the time bar's time.

import { get } from "../data/api.js";
import { WEEK } from "../data/view.js";
import { html } from "../dom.js";
import { toUtcText } from "../time/clock.js";
import { patch } from "../whatif/patch.js";
import { createRunner } from "../whatif/runner.js";
import { drawJourney } from "./overlay.js";
import { journeyPanel } from "./panel.js";

const PAUSE_MS = 200;
const HARSHEST = 8;

export function createMode(go) {
  const element = html("div", { class: "journey" });
  const runners = { walk: createRunner(go, PAUSE_MS), harshest: createRunner(go, PAUSE_MS) };
  const walker = { second: 0 };
  let shown;

  /** The runner's result. That of another time stands in while it loads, so that scrubbing does not flicker. */
  function ask(runner, { path, building, view, instant }, route, parameters) {
    // A building with no data has no time bar to speak of, so the server chooses.
    const at = view.at === undefined ? {} : { at: toUtcText(instant) };
    const about = JSON.stringify([path, building.geometry, building.model, parameters]);
    runner.want(about + at.at, async () => ({
      ...(await get(`${path}/${route}`, { ...parameters, ...at })),
      about,
    }));
    return runner.result?.about === about && ["done", "running"].includes(runner.state)
      ? runner.result
      : undefined;
  }

  function load(scene) {
    const { view } = scene;
    const { origin: from, destination: to } = view;
    const journey = from && to ? ask(runners.walk, scene, "journey", { from, to }) : undefined;
    const route = journey?.routes.find((each) => each.route === view.route) ?? journey?.routes[0];
    if (journey?.about !== shown?.journey?.about) walker.second = 0;
    const harshest = ask(runners.harshest, scene, "transitions", { limit: HARSHEST });
    const instant = view.at === undefined && harshest ? Date.parse(harshest.at) : scene.instant;
    return { journey, route, harshest, instant };
  }

  function pick({ point, zone }, { view, storey }) {
    if (!zone) return;
    const end = `${storey.name}@${point.map((metres) => metres.toFixed(2))}`;
    if (view.origin && !view.destination) go({ destination: end });
    else go({ origin: end, destination: view.origin ? undefined : view.destination });
  }

  return {
    element,
    fields: ["origin", "destination", "route"],
    load,
    pick,
    overlay: (scene, project) => drawJourney(scene, walker, project),
    show(scene) {
      shown = scene;
      // A walk needs a date, which the typical week has not.
      if (scene.view.layer === WEEK) go({ layer: undefined });
      patch(element, journeyPanel(scene, { runners, walker, go }));
    },
  };
}

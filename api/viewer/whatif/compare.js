// Saved scenarios side by side, as each last ran, on one colour scale.

import { get } from "../data/api.js";
import { html, svg } from "../dom.js";
import { number, withSign, zoneLabel } from "../format.js";
import { ramp } from "../plan/ramp.js";
import { readShapes } from "../plan/shapes.js";
import { changeTitle } from "./kinds.js";
import { bySize } from "./outcome.js";
import { button, choices, note, table } from "./parts.js";
import { placeText, readScenario } from "./scenario.js";
import { differenceMarks, findReach, intervalText, periodText, stepOfDifference } from "./shading.js";

/** The view names them in JSON. Those that are gone are left out. */
export function loadCompared({ path, view }, saved) {
  const named = saved.filter(
    ({ name, last_run: run }) => run && view.compare?.includes(JSON.stringify(name)),
  );
  return Promise.all(
    named.map(async (each) => ({
      ...each,
      result: await get(
        `${path}/scenario-results/${encodeURIComponent(each.name)}`,
        {},
        Infinity,
        each.last_run.ran_at,
      ),
    })),
  );
}

const lines = (texts) => texts.map((text) => html("p", {}, text));

function total(pair) {
  if (!pair) return "unknown";
  const change = html("strong", {}, withSign(pair.delta, Math.abs(pair.delta) < 100 ? 1 : 0));
  return [change, html("small", {}, `${number(pair.baseline)} → ${number(pair.scenario)}`)];
}

function largest(zones, sign) {
  const [zone] = bySize(zones.filter(({ stress }) => sign * stress?.delta >= 0.05));
  if (!zone) return zones.some(({ role, stress }) => role === "changed" && !stress) ? "unknown" : "none";
  return [
    html("strong", {}, withSign(zone.stress.delta)),
    ` in ${zoneLabel(zone)}`,
    html("small", {}, intervalText(zone)),
  ];
}

export function comparison(scene, { go, start }) {
  const { compared, diverging, scale, storey } = scene;
  const results = compared.map(({ result }) => result);
  const reach = findReach(results);
  const { shapes, extent } = readShapes(scene.plan);
  function smallPlan({ name, zones }) {
    const deltas = new Map(zones.map(({ id, stress }) => [id, stress?.delta]));
    const fill = (delta) =>
      delta === undefined ? scale.no_data_colour : diverging[stepOfDifference(delta, reach)];
    return svg(
      "svg",
      {
        viewBox: `0 0 ${extent.width} ${extent.height}`,
        role: "img",
        "aria-label": `${name}: the difference on ${storey.name}`,
      },
      shapes
        .filter(({ isFloor }) => isFloor)
        .map(({ id, path }) => svg("path", { d: path, fill: fill(deltas.get(id)) })),
    );
  }
  const row = (name, cell) => [name, ...compared.map((each) => cell(each.result, each))];
  const changes = (scenario) =>
    readScenario(JSON.stringify(scenario)).change.map((change) => [
      changeTitle(change),
      html("small", {}, placeText(scene, change)),
    ]);
  const grounds = new Set(
    results.map((each) => String([each.basis, each.from, each.to, each.model, each.geometry])),
  );
  const storeys = Object.fromEntries(
    scene.storeys.filter(({ zones }) => zones).map(({ name }) => [name, name]),
  );
  return [
    html(
      "div",
      { class: "controls" },
      html("h2", {}, "Scenarios side by side"),
      results[0].simulated && html("span", { class: "tag warning" }, "Simulated"),
      choices("Storey", storeys, storey.name, (name) => go({ storey: name, zone: undefined })),
      button("Close", () => go({ compare: undefined }), { class: "close" }),
    ),
    grounds.size > 1 &&
      html(
        "p",
        { class: "unknown" },
        "These ran on different periods, models or geometry, so their totals do not compare.",
      ),
    table(
      ["Scenario", ...compared.map(({ name }) => name)],
      [
        row(
          [
            "Difference in mean stress, in points",
            ramp(diverging, differenceMarks(reach)),
            html("small", {}, "Grey is unknown."),
          ],
          smallPlan,
        ),
        row("Person-hours in high stress", (result) => total(result.high_person_hours)),
        row("Zone-hours in high stress", (result) => total(result.high_hours)),
        row("Largest fall", ({ zones }) => largest(zones, -1)),
        row("Largest rise", ({ zones }) => largest(zones, 1)),
        row("Changes", (_, { scenario }) => lines(changes(scenario))),
        results.some((result) => result.unanswered.length) &&
          row("The model cannot answer", (result) => lines(result.unanswered)),
        row("Ran on", (result, { outdated, scenario, name }) => [
          periodText(result, scene.clock),
          html("small", {}, `Model ${result.model}, evidence: ${result.evidence}`, outdated && " (outdated)"),
          button("Open", () => start(scenario), { "aria-label": `Open ${name}` }),
        ]),
      ].filter(Boolean),
    ),
    note(results[0].claim),
  ];
}

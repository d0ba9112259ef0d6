// The mode's side panel: the outcome at a glance, above its tabs.

import { html } from "../dom.js";
import { number, withSign, zoneLabel } from "../format.js";
import { ownAssumptions } from "./assumptions.js";
import { changesTab } from "./changes.js";
import { comparison } from "./compare.js";
import { createMeasures } from "./measures.js";
import { bySize, outcomeTab } from "./outcome.js";
import { button, choices, note, runState } from "./parts.js";
import { patch } from "./patch.js";
import { createSaved } from "./saved.js";
import { intervalText, SIDES } from "./shading.js";
import { TOOLS } from "./tools.js";

export const TABS = { changes: "Changes", result: "Result", measures: "Ideas", saved: "Saved" };

export function createPanel(work, redraw) {
  const { state, runner, go } = work;
  const body = html("div");
  const dialog = html("dialog", { "aria-label": "Scenarios side by side" });
  dialog.oncancel = () => go({ compare: undefined });
  const tabs = {
    changes: (scene) => [changesTab(scene, work), ownAssumptions(scene, work)],
    result(scene) {
      if (!state.scenario.change.length) return note("Add a change, and its result will be here.");
      return scene.result && scene.hasOutcome
        ? outcomeTab(scene, scene.result, work)
        : note("There is no result yet.");
    },
    measures: createMeasures(redraw),
    saved: createSaved(redraw),
  };

  function show(scene) {
    const { scenario, sketch } = state;
    const isStale = runner.state !== "done" || scene.result !== runner.result || work.isEditing();
    patch(
      body,
      html(
        "div",
        { class: "top" },
        html(
          "div",
          { class: "title" },
          html("h2", {}, String(scenario.name ?? "What if…")),
          scenario.change.length > 0 && button("Start again", () => work.start({}), { class: "quiet" }),
        ),
        html(
          "div",
          { class: "glance", role: "status", "data-key": "glance" },
          sketch
            ? html(
                "p",
                { class: "hint" },
                TOOLS[sketch.tool].steps[sketch.picks.length],
                html("small", {}, "Escape stops."),
              )
            : runState(runner, "Working it out") || glance(scene, state),
        ),
        scene.hasOutcome
          ? choices("The plan shows", SIDES, scene.side, (side) => go({ side }))
          : html(
              "div",
              { class: "joined choices" },
              Object.values(SIDES).map((text) => button(text, null, { disabled: "" })),
            ),
        html(
          "nav",
          { "aria-label": "Scenario" },
          choices("Tabs", TABS, scene.tab, (tab) => go({ tab })),
        ),
      ),
      html(
        "div",
        { "data-key": scene.tab, "aria-busy": isStale && scene.tab === "result" },
        tabs[scene.tab](scene, work),
      ),
    );
    if (!scene.compared.length) return dialog.close();
    patch(dialog, comparison(scene, work));
    if (!dialog.matches(":modal")) {
      dialog.close();
      dialog.showModal();
    }
  }

  return { element: html("div", { class: "whatif" }, body, dialog), show };
}

function glance({ result, hasOutcome }, { isUnreadable }) {
  if (isUnreadable)
    return html(
      "p",
      { class: "fault" },
      "The scenario in this link cannot be read; it may have been cut short.",
    );
  if (!hasOutcome) {
    return html(
      "p",
      { class: "muted" },
      "Add a change, or start from one of the Ideas. The building itself stays as it is.",
    );
  }
  const total = result.high_person_hours ?? result.high_hours;
  const [zone] = bySize(result.zones.filter(({ stress }) => stress?.delta));
  const [restored] = result.zones
    .filter(({ restoration }) => restoration?.delta && !restoration.extrapolated)
    .sort((one, other) => Math.abs(other.restoration.delta) - Math.abs(one.restoration.delta));
  const isPartial = result.zones.some(({ baseline, delta }) => baseline !== null && delta === null);
  return [
    total
      ? figure(
          withSign(total.delta, Math.abs(total.delta) < 100 ? 1 : 0),
          `${result.high_person_hours ? "person" : "zone"}-hours in high stress`,
          [
            total.baseline || total.scenario
              ? `${number(total.baseline)} → ${number(total.scenario)}`
              : "None before or after",
            isPartial && ", where known",
          ],
        )
      : html("p", { class: "figure" }, result.summary),
    zone
      ? figure(withSign(zone.stress.delta), `points in ${zoneLabel(zone)}`, `Interval ${intervalText(zone)}`)
      : restored &&
        figure(
          withSign(restored.restoration.delta),
          `restoration in ${zoneLabel(restored)}`,
          `Interval ${withSign(restored.restoration.delta_low)} to ${withSign(restored.restoration.delta_high)}`,
        ),
  ];
}

const figure = (value, name, detail) =>
  html(
    "p",
    { class: "figure" },
    html("strong", {}, value),
    html("span", { title: name }, name),
    html("small", {}, detail),
  );

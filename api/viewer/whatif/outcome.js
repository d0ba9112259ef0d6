// The tab that says what a scenario gives, and what that rests on.

import { stressAt } from "../data/shading.js";
import { html, svg } from "../dom.js";
import { driverName, number, stressText, withSign, zoneLabel } from "../format.js";
import { stressAxis } from "../panel/axis.js";
import { bars, evidenceNote } from "../panel/parts.js";
import { assumptionFields } from "./assumptions.js";
import { crowdCases } from "./crowds.js";
import { channelName, CHANNELS } from "./kinds.js";
import { button, foldedTable, note, noteList, table } from "./parts.js";
import { intervalText, periodText } from "./shading.js";

const [WIDTH, HEIGHT, LEFT, FOOT] = [380, 130, 30, 18];

export const bySize = (zones) =>
  zones.toSorted((one, other) => Math.abs(other.stress?.delta ?? 0) - Math.abs(one.stress?.delta ?? 0));

export function outcomeTab(scene, result, work) {
  const withRole = (role) => bySize(result.zones.filter((zone) => zone.role === role));
  const [changed, elsewhere] = ["changed", "side effect"].map(withRole);
  const shown = result.zones.find(({ id }) => id === scene.zone?.id) ?? changed[0] ?? elsewhere[0];
  return [
    html("p", { class: "summary" }, result.summary),
    unanswered(result),
    note(periodText(result, scene.clock), ".", result.simulated && " Simulated building and readings."),
    changed.length > 0 && [html("h3", {}, "Changed zones"), zoneTable(changed, work)],
    html("h3", {}, "Side effects"),
    elsewhere.length ? zoneTable(elsewhere, work) : note("The model finds none in other zones."),
    shown && zoneOutcome(shown, result, scene),
    crowdCases(result.crowds),
    assumptionFields(result, work),
    html("h3", {}, "Evidence"),
    noteList([
      ...result.notes,
      result.claim,
      "An interval states an assumption, and is no measured confidence level.",
    ]),
    evidenceNote(result.evidence, scene.scale, { class: "note" }),
    note(`Model ${result.model}, on revision ${result.revision} of the building.`),
  ];
}

export const unanswered = (result) =>
  result.unanswered.length > 0 &&
  html(
    "div",
    { class: "unknown", "data-key": "unanswered" },
    html("strong", {}, "The model cannot answer"),
    noteList(result.unanswered),
  );

function zoneTable(zones, { go }) {
  const row = (zone) => [
    button(zoneLabel(zone), () => go({ zone: zone.id }), { class: "link" }),
    ...[zone.baseline, zone.scenario].map((level) => (level === null ? "–" : stressText(stressAt(level)))),
    zone.stress
      ? [html("strong", {}, withSign(zone.stress.delta)), html("small", {}, intervalText(zone))]
      : "unknown",
  ];
  return foldedTable(["Zone", "Before", "After", "Difference"], zones.map(row));
}

function zoneOutcome(zone, result, scene) {
  const row = (name, pair, text) => pair && [name, text(pair.baseline), text(pair.scenario)];
  const rows = [
    row("Mean stress", zone.stress, (value) => value.toFixed(1)),
    row("Hours in high stress", zone.high_hours, number),
    row("Person-hours in high stress", zone.high_person_hours, number),
    ...Object.entries(zone.conditions).map(([channel, pair]) =>
      row(
        [
          channelName(channel),
          CHANNELS[channel] &&
            channel !== "people" &&
            html("span", { class: "muted" }, ` ${CHANNELS[channel].unit}`),
        ],
        pair,
        number,
      ),
    ),
    row(
      zone.restoration?.extrapolated ? "Restoration (not covered by its model)" : "Restoration",
      zone.restoration,
      stressText,
    ),
  ].filter(Boolean);
  const drivers = Object.entries(zone.drivers).map(([driver, part]) => ({
    name: driverName(driver),
    part,
    tag: zone.assumed.includes(driver) && "assumed",
  }));
  return html(
    "section",
    { class: "one-zone", "data-key": "zone" },
    html("h3", {}, zoneLabel(zone)),
    rows.length ? table(["Measure", "Before", "After"], rows) : note("There is no result for this zone."),
    drivers.length > 0 && [
      note("What drives the difference, in standard deviations of arousal:"),
      bars(drivers),
    ],
    zone.steps && result.times.length > 1 && stepChart(zone.steps, result, scene),
  );
}

function stepChart(steps, result, { clock, scale }) {
  const edges = [...result.times, result.to].map(Date.parse);
  const x = (at) => LEFT + ((at - edges[0]) / (edges.at(-1) - edges[0])) * (WIDTH - LEFT);
  const y = (stress) => 6 + (1 - stress / 100) * (HEIGHT - FOOT - 6);
  const stairs = (levels) =>
    levels
      .map((level, index) => {
        if (level === null) return "";
        const pen = index && levels[index - 1] !== null ? "L" : "M";
        return `${pen}${x(edges[index])} ${y(stressAt(level))}H${x(edges[index + 1])}`;
      })
      .join("");
  return html(
    "figure",
    { class: "curve" },
    svg(
      "svg",
      {
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": "Stress over the period, before and after",
      },
      stressAxis(scale, y, LEFT, WIDTH),
      clock
        .ticks(edges[0], edges.at(-1), 5)
        .map(({ at, label }) =>
          svg("text", { x: Math.min(x(at), WIDTH - 3 * label.length), y: HEIGHT - 3 }, label),
        ),
      svg("path", { class: "line before", d: stairs(steps.baseline) }),
      svg("path", { class: "line after", d: stairs(steps.scenario) }),
    ),
    html("figcaption", { class: "note" }, "Stress before (grey, dashed) and after (violet)."),
  );
}

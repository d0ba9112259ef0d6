// The mode's side panel: the two ends, the routes between them, and abrupt transitions.

import { stressAt } from "../data/shading.js";
import { inPageWords } from "../data/wording.js";
import { html, svg } from "../dom.js";
import { driverName, sentence, signed, stressText } from "../format.js";
import { bars, evidenceNote } from "../panel/parts.js";
import { button, field, menu, note, noteList, runState, zoneGroups } from "../whatif/parts.js";
import { journeyCurve } from "./curve.js";
import { duration, readEnd, ROUTES } from "./places.js";

const DRIVERS = { cell: "Place in the zone", adaptation: "Setting out" };

export function journeyPanel(scene, work) {
  const { view, journey, harshest } = scene;
  const { runners, go } = work;
  const hasEnds = view.origin && view.destination;
  const hint = view.origin
    ? "Now click where it ends, on any storey."
    : "Click the plan where the walk starts, or choose a zone.";
  return [
    html(
      "div",
      { class: "title", "data-key": "title" },
      html("h2", {}, "Journey"),
      hasEnds &&
        button("Swap", () => go({ origin: view.destination, destination: view.origin }), { class: "quiet" }),
      (view.origin || view.destination) &&
        button("Clear", () => go({ origin: undefined, destination: undefined }), { class: "quiet" }),
    ),
    html(
      "div",
      { class: "form", "data-key": "ends" },
      endField(scene, "origin", "From A", go),
      endField(scene, "destination", "To B", go),
    ),
    html(
      "div",
      { role: "status", "data-key": "state" },
      hasEnds ? !journey && runState(runners.walk, "Finding the routes") : html("p", { class: "hint" }, hint),
    ),
    journey &&
      html(
        "section",
        { "data-key": "routes", "aria-busy": runners.walk.state === "running" },
        routes(scene, work),
      ),
    html(
      "section",
      { "data-key": "harshest", "aria-busy": Boolean(harshest) && runners.harshest.state === "running" },
      html("h3", {}, "Harshest transitions in the building"),
      harshest
        ? [
            note(grounds(harshest, scene), " Choose one to walk it."),
            transitionList(harshest.transitions, !journey, ({ left, zone, storey }) =>
              go({ origin: String(left.id), destination: String(zone.id), storey, zone: undefined }),
            ),
            !journey && notes(harshest, scene),
          ]
        : runState(runners.harshest, "Ranking them"),
    ),
  ];
}

function endField(scene, side, label, go) {
  const key = scene.view[side] ?? "";
  const end = readEnd(scene, key);
  const near = scene.journey?.[side].zone.name ?? end?.storey;
  const own = key && !end?.zone ? [[key, end ? `A point in ${near}` : key]] : [];
  function choose(value) {
    const storey = side === "origin" && readEnd(scene, value)?.storey;
    go({ [side]: value || undefined, ...(storey && { storey, zone: undefined }) });
  }
  return field(
    label,
    menu([["", [["", "Choose…"], ...own]], ...zoneGroups(scene)], String(end?.zone?.id ?? key), choose),
  );
}

const grounds = ({ at, basis, simulated }, { clock }) =>
  `${clock.describe(at)}, ${basis === "typical day" ? "on an assumed typical day" : basis}${simulated ? " (simulated)" : ""}.`;

const notes = (found, { scale }) => [
  noteList(found.notes),
  evidenceNote(found.evidence, scale, { class: "note" }),
  note(`Model ${found.model}.`),
];

function routes(scene, work) {
  const { journey, route: chosen, storey } = scene;
  const { go, walker } = work;
  const storeys = chosen.path
    .map((stretch) => stretch.storey)
    .filter((name, index, all) => name !== all[index - 1]);
  const drivers = Object.entries(chosen.drivers)
    .filter(([, part]) => Math.abs(part) >= 0.005)
    .sort(([, one], [, other]) => other - one)
    .map(([name, part]) => ({
      name: DRIVERS[name] ?? driverName(name),
      part,
      tag: chosen.assumed.includes(name) && "assumed",
    }));
  function visit(found) {
    walker.second = Math.round(found.second);
    go({ storey: found.storey, zone: undefined });
  }
  return [
    html("p", { class: "summary" }, journey.summary),
    note(grounds(journey, scene)),
    html(
      "div",
      { class: "routes" },
      journey.routes.map((route) => routeButton(route, chosen, go)),
    ),
    Object.values(journey.unavailable).map((reason) => html("p", { class: "unknown" }, inPageWords(reason))),
    storeys.length > 1 &&
      html(
        "div",
        { class: "buttons small", "data-key": "storeys" },
        storeys.map((name, index) => [
          index > 0 && "→",
          button(name, () => go({ storey: name, zone: undefined }), { "aria-pressed": name === storey.name }),
        ]),
        html("small", {}, "Dotted lines are on another storey."),
      ),
    html("h3", {}, "Stress on the way"),
    journeyCurve(scene, work),
    html("h3", {}, "Abrupt transitions on this route"),
    transitionList(chosen.transitions, true, visit),
    html("h3", {}, "Drivers, in standard deviations of arousal"),
    bars(drivers),
    note("Load adds up arousal above neutral over the walk, in SD·min."),
    notes(journey, scene),
  ];
}

function routeButton(route, chosen, go) {
  const way = route.same_as ? `same way as the ${route.same_as}` : route.uses.join(", ");
  const figure = (name, value, low, high) =>
    html(
      "span",
      { class: "how" },
      html("span", {}, `${name} `, html("strong", {}, value)),
      html("small", {}, `${low} to ${high}`),
    );
  return button(
    [
      svg(
        "svg",
        { viewBox: "0 0 26 8", "aria-hidden": true },
        svg("path", { class: `route ${route.route}`, d: "M0 4H26" }),
      ),
      html(
        "span",
        { class: "what" },
        html("strong", {}, ROUTES[route.route]),
        html(
          "small",
          {},
          [`${duration(route.duration_s)} min`, `${Math.round(route.length_m)} m`, way]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      figure("Stress", ...[route.stress, stressAt(route.low), stressAt(route.high)].map(stressText)),
      figure("Load", ...[route.load, route.load_low, route.load_high].map((load) => load.toFixed(1))),
    ],
    () => go({ route: route.route }),
    { "aria-current": route === chosen },
  );
}

function transitionList(transitions, isOnPlan, onChoose) {
  const change = ({ kind, before, after, unit, assumed }) =>
    html(
      "small",
      {},
      `${sentence(kind)}: ${Math.round(before)} → ${Math.round(after)} ${unit}`,
      assumed && " (assumed)",
    );
  const item = (found, index) =>
    html(
      "li",
      {},
      button(
        [
          html("span", { class: isOnPlan ? "number abrupt" : "number" }, index + 1),
          html(
            "span",
            { class: "what" },
            `${found.left.name} → ${found.zone.name}`,
            found.changes.map(change),
          ),
          html(
            "span",
            { class: "how" },
            html("strong", {}, `${signed(found.spike)} SD`),
            html("small", {}, `${found.spike_low.toFixed(1)} to ${found.spike_high.toFixed(1)}`),
          ),
        ],
        () => onChoose(found),
      ),
    );
  return transitions.length
    ? html("ol", { class: "transitions" }, transitions.map(item))
    : note("None is found.");
}

// The building, storey and layer switches, and the labels beside them.

import { EMBED, LIVE, toBuilding, WEEK } from "./data/view.js";
import { byId, html, setChildren } from "./dom.js";
import { counted } from "./format.js";
import { describeHour } from "./time/clock.js";

const GROUPS = { sensed: "Readings", predicted: "Without sensors", spatial: "Spatial metrics" };

/** With no scene, it shows no building. */
export function showHeader(scene, go) {
  const building = scene?.building;
  document.title = scene ? `${scene.storey.name} · ${building.name} · Roomtone` : "Roomtone";
  byId("building").hidden = !scene;
  byId("building").disabled = Boolean(EMBED);
  byId("simulated").hidden = !building?.simulated;
  showAnalysis(scene ?? {});
  if (!scene) return;

  setChildren(
    byId("building"),
    scene.buildings.map(({ id, name }) => html("option", { value: id }, name)),
  );
  byId("building").value = building.id;
  byId("building").onchange = ({ target }) => go(toBuilding(Number(target.value)));
  setChildren(
    byId("storeys"),
    scene.storeys.filter((storey) => storey.zones).map((storey) => storeyButton(storey, scene, go)),
  );
  showLayerSwitch(scene, go);
  byId("shown-time").textContent = describeMoment(scene);
}

function describeMoment({ view, layer, clock, instant }) {
  if (view.layer === WEEK) return `Typical ${describeHour(view.hour)}`;
  if (layer && !layer.timed) return "";
  return `${view.at === LIVE ? "Live · " : ""}${clock.describe(instant)}`;
}

function showLayerSwitch({ layers, view, building }, go) {
  const group = (label, listed) =>
    html(
      "optgroup",
      { label },
      listed.map((layer) => html("option", { value: layer.name }, layer.label)),
    );
  setChildren(
    byId("layer"),
    group("Predicted from sensors", [
      { name: "", label: "Stress" },
      ...(building.scored_to && !view.mode ? [{ name: WEEK, label: "Typical week" }] : []),
    ]),
    Object.entries(GROUPS).map(([name, label]) =>
      group(
        label,
        layers.filter((layer) => layer.group === name),
      ),
    ),
  );
  byId("layer").value = view.layer ?? "";
  byId("layer").onchange = ({ target }) => go({ layer: target.value || undefined });
}

function showAnalysis({ building, service }) {
  const { awaits, storeys_done: done, failures = [] } = building?.analysis ?? {};
  const name = `${awaits === "space" ? "Spatial" : "Daylight"} analysis`;
  // A worker elsewhere may still do what this server leaves alone.
  const isOff = awaits && !done && !service.analyses.includes(awaits);
  const cure = "ROOMTONE_ANALYSE switches it off on this server. Run `roomtone analyse` to do it now.";
  setChildren(
    byId("analysis"),
    isOff && html("span", { class: "tag", title: cure }, `${name} is off`),
    awaits &&
      !isOff && [
        html("progress", { value: done, max: building.storeys, "aria-hidden": true }),
        `${name}: ${done} of ${counted(building.storeys, "storey")}`,
      ],
    failures.length > 0 &&
      html(
        "span",
        { class: "tag", title: failures.join("\n") },
        counted(failures.length, "analysis failure"),
      ),
  );
}

function storeyButton({ name }, { storey, ranked, layer }, go) {
  const worst = ranked.find((value) => value.storey === name);
  return html(
    "button",
    {
      "data-key": name,
      "aria-pressed": name === storey.name,
      ...(!layer && { title: worst ? `Worst zone: ${worst.band}` : "No ranked zone at this time" }),
      onclick: () => go({ storey: name, zone: undefined }),
    },
    !layer &&
      html("span", worst ? { class: "dot", style: { background: worst.colour } } : { class: "dot hatched" }),
    name,
  );
}

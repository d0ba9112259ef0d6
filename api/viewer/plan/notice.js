// Says why a plan has no colour, and where to find some.

import { ESTIMATE } from "../data/view.js";
import { byId, html, setChildren } from "../dom.js";

export function showNotice(scene, go) {
  byId("banner").hidden = scene.view.layer !== ESTIMATE;
  const notices = [
    !scene.plan.features.some(({ geometry, properties }) => geometry && properties.kind === "zone") &&
      "No zone on this storey has a shape; see the list.",
    scene.layer && explainLayer(scene),
    scene.nearest && (scene.building.scored_to || !scene.mode) && explainNoData(scene, go),
  ];
  setChildren(
    byId("notice"),
    notices.filter(Boolean).map((notice) => html("p", {}, notice)),
  );
}

function explainLayer({ layer, shading, building: { analysis }, service }) {
  if (layer.pending) {
    const state = shading.marks.size ? "These values will be refined" : "This layer will appear";
    const when = service.analyses.includes(analysis.awaits)
      ? "If this lasts, run"
      : "That is switched off here, so run";
    return [`${state} once the storey is analysed. ${when} `, html("code", {}, "roomtone analyse")];
  }
  if (layer.timed) return !shading.marks.size && "This layer has no data on this storey at this time.";
  return !shading.marks.size && ["This layer has no value on this storey.", ...analysis.failures].join(" ");
}

function explainNoData({ building, nearest: { before, after }, clock, mayManage }, go) {
  if (!building.scored_to) {
    if (building.stale_zones)
      return ["Readings wait to be scored. If this lasts, run ", html("code", {}, "roomtone infer")];
    if (!mayManage) return "Nothing is scored yet, as the building has no readings.";
    return [
      "Nothing is scored yet.",
      html(
        "button",
        { "data-key": "setup", onclick: () => go({ mode: "setup", section: "files" }) },
        "Load sensor files",
      ),
      "or run ",
      html("code", {}, "roomtone ingest FILE --zone ZONE"),
    ];
  }
  if (!before && !after) return "This storey has no data at any time.";
  const jump = (text, time) =>
    time &&
    html(
      "button",
      { "data-key": text, onclick: () => go({ at: Date.parse(time) }) },
      `${text}: ${clock.describe(time)}`,
    );
  return ["No data on this storey at this time.", jump("Last data", before), jump("Next data", after)];
}

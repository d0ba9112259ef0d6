// The colour scale, and what the numbers on screen may claim. Both come from the API.

import { NOT_COVERED } from "../data/shading.js";
import { RESTORATION, WEEK } from "../data/view.js";
import { byId, html, setChildren } from "../dom.js";
import { signed } from "../format.js";
import { evidenceNote } from "../panel/parts.js";
import { bandMarks, markAt, ramp } from "./ramp.js";

export function showLegend(scene) {
  const { scale, shading, layer } = scene;
  const { title, notes, ...marks } =
    scene.mode?.legend?.(scene) ??
    (layer && layer.name !== WEEK ? describeLayer(scene) : describeStress(scene));
  document.documentElement.style.setProperty("--no-data", scale.no_data_colour);
  setChildren(
    byId("legend"),
    title,
    ramp(shading.colours, marks),
    html("span", { class: "no-data" }, html("span", { class: "hatched" }), shading.absent),
    layer?.zones.some(({ extrapolated }) => extrapolated) &&
      html(
        "span",
        { class: "no-data" },
        html("span", { class: "hatched", style: { background: NOT_COVERED } }),
        "not covered",
      ),
  );
  setChildren(byId("evidence"), notes);
}

function describeStress({ scale, values, curve, layer }) {
  const shown = layer?.zones.map(({ overall }) => overall) ?? [...values.values(), ...(curve?.points ?? [])];
  const levels = new Set(shown.map((value) => value.evidence));
  return {
    title: html(
      "strong",
      { title: "An index of predicted arousal, not a share of people" },
      layer?.label ?? "Predicted stress",
    ),
    ...bandMarks(scale),
    notes: levels.size
      ? [...levels].map((level) => evidenceNote(level, scale))
      : html("p", {}, "Nothing in this building has a prediction at this time."),
  };
}

function describeLayer({ scale, shading, layer }) {
  const { label, unit, lowest, highest, meaning, evidence } = layer;
  const drawn = (layer.cells?.value ?? layer.zones.map(({ value }) => value)).filter(
    (value) => value !== null,
  );
  // Values beyond the scale take its end's colour.
  const beyond = {
    0: drawn.some((value) => value < lowest) && "≤ ",
    100: drawn.some((value) => value > highest) && "≥ ",
  };
  const ends = layer.name === RESTORATION ? ["draining", "restoring"] : ["calming", "arousing"];
  function tick(share) {
    const value = lowest + (share / 100) * (highest - lowest);
    const text = lowest < 0 ? signed(value) : value.toLocaleString("en-GB", { maximumSignificantDigits: 3 });
    return markAt(share, [beyond[share], text]);
  }
  return {
    title: html("strong", {}, unit ? `${label} (${unit})` : label),
    above: evidence && [markAt(12, ends[0]), markAt(88, ends[1])],
    below: shading.marks.size > 0 && [0, 50, 100].map(tick),
    notes: evidence ? evidenceNote(evidence, scale) : html("p", {}, meaning),
  };
}

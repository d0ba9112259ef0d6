// What a plan is coloured by, in one form for stress and for every other layer. `marks` has each zone's
// `colour`, its number as `text`, a fuller `summary`, and `stepOfCell`, which turns a cell's value into an
// index of `colours`. Map, labels and panel all read it, so they cannot disagree.

import { clamp, layerNumber, stressText, withUnit } from "../format.js";

export const NOT_COVERED = "#d9d4c7";

/** Φ, to within 1e-7 (Abramowitz and Stegun, 26.2.17). */
function normalShare(z) {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const series =
    t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  const tail = (Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI)) * series;
  return z < 0 ? tail : 1 - tail;
}

export const stressAt = (level) => 100 * normalShare(level);

export function shadeByStress(values, offsets, { colours }) {
  const mark = ({ stress, gsr_z: level, band, colour }) => ({
    colour,
    text: stressText(stress),
    summary: `${stressText(stress)}, ${band}`,
    stepOfCell: (offset) => Math.round(stressAt(level + offset)),
  });
  const marks = new Map([...values].map(([id, value]) => [id, mark(value)]));
  return { colours, cells: offsets, marks, absent: "no data" };
}

export function shadeByLayer(layer) {
  const { colours, cells, lowest, highest } = layer;
  const stepOf = (value) => Math.round(100 * clamp((value - lowest) / (highest - lowest), 0, 1));
  const mark = (zone) => ({
    ...zone,
    colour: colours[stepOf(zone.value)],
    text: layerNumber(layer, zone.value),
    summary: [withUnit(layerNumber(layer, zone.value), layer.unit), zone.note].filter(Boolean).join(". "),
    ...(zone.extrapolated && {
      colour: NOT_COVERED,
      text: `(${layerNumber(layer, zone.value)})`,
      summary: `${layerNumber(layer, zone.value)}, not covered by the model`,
    }),
    stepOfCell: stepOf,
  });
  const known = layer.zones
    .filter(({ value }) => value !== null)
    .sort((one, other) => other.value - one.value);
  const marks = new Map(known.map((zone) => [zone.id, mark(zone)]));
  return {
    colours,
    cells,
    marks,
    absent: layer.pending ? "not analysed yet" : layer.timed ? "no data" : "no value",
  };
}

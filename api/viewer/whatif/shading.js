// A result as the plan's colours, and the legend for them.

import { stressAt } from "../data/shading.js";
import { html } from "../dom.js";
import { clamp, stressText, withSign } from "../format.js";
import { evidenceNote } from "../panel/parts.js";
import { bandMarks, markAt } from "../plan/ramp.js";

export const SIDES = { before: "Before", after: "After", difference: "Difference" };

const FIELDS = { before: "baseline", after: "scenario" };
// A scale is never stretched past the first of these, so that a small difference looks small.
const REACHES = [2, 4, 6, 8, 12, 16, 20, 30, 40, 60, 100];

/** A round end for the scale of differences, in points. It holds for every storey. */
export function findReach(results) {
  const sizes = results.flatMap(({ zones }) => zones.map(({ stress }) => Math.abs(stress?.delta ?? 0)));
  return REACHES.find((reach) => sizes.every((size) => size <= reach));
}

export const stepOfDifference = (delta, reach) => Math.round(50 + 50 * clamp(delta / reach, -1, 1));

/** The interval of a zone's difference, in points of stress. */
export const intervalText = ({ baseline, delta_low: low, delta_high: high }) =>
  [low, high].map((delta) => withSign(stressAt(baseline + delta) - stressAt(baseline))).join(" to ");

export const periodText = ({ basis, from, to }, clock) =>
  basis === "recorded"
    ? `Recorded, ${clock.describe(from)} to ${clock.describe(to)}`
    : "A typical day, with every condition assumed";

export function shadeResult(result, side, { storey, scale, diverging }) {
  const isDifference = side === "difference";
  const colours = isDifference ? diverging : scale.colours;
  if (!result) return { colours, marks: new Map(), absent: "no result" };
  const reach = findReach([result]);
  const stepOf = isDifference ? (delta) => stepOfDifference(delta, reach) : Math.round;
  const cellStress = (found, name, index) =>
    found[name][index] === null ? null : stressAt(found[name][index]);
  function cellValue(found, index) {
    if (!isDifference) return cellStress(found, FIELDS[side], index);
    return found.delta[index] === null
      ? null
      : cellStress(found, "scenario", index) - cellStress(found, "baseline", index);
  }
  function mark(zone) {
    const value = isDifference ? zone.stress.delta : stressAt(zone[FIELDS[side]]);
    const text = isDifference ? withSign(value) : stressText(value);
    const summary = isDifference ? `${text} points (${intervalText(zone)})` : text;
    return [zone.id, { colour: colours[stepOf(value)], text, summary, stepOfCell: stepOf }];
  }
  const found = result.cells?.find((each) => each.storey === storey.name);
  return {
    colours,
    reach,
    cells: found && { ...found, value: found.delta.map((_, index) => cellValue(found, index)) },
    marks: new Map(
      result.zones.filter((zone) => (isDifference ? zone.stress : zone[FIELDS[side]] !== null)).map(mark),
    ),
    absent: "unknown",
  };
}

export const differenceMarks = (reach) => ({
  above: [markAt(20, "less stress"), markAt(80, "more stress")],
  below: [0, 25, 50, 75, 100].map((share) =>
    markAt(share, [{ 0: "≤ ", 100: "≥ " }[share], withSign((reach * (share - 50)) / 50, 0)]),
  ),
});

export function describeResult(result, side, { scale, shading, clock }) {
  const titles = {
    before: "Mean stress before",
    after: "Mean stress after",
    difference: "Difference, in points",
  };
  return {
    title: html("strong", {}, titles[side]),
    ...bandMarks(scale),
    ...(side === "difference" && differenceMarks(shading.reach)),
    notes: result && [html("p", {}, `${periodText(result, clock)}.`), evidenceNote(result.evidence, scale)],
  };
}

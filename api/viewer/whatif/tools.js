// Changes that are made on the plan. A sketch is a tool with the picks that it has had so far.

import { clamp } from "../format.js";
import { ringsOf } from "../plan/shapes.js";
import { findZone, pointsOf } from "./scenario.js";

const SNAP_PX = 12;
const SQUARE_WITHIN = 0.1;
const STARTER_M = 2;

const idsOf = (picks) => picks.map(({ zone }) => String(zone));
const drawn = (key, change) => (picks) => ({
  ...change,
  storeys: [picks[0].storey],
  [key]: pointsFrom(picks, key),
});
const inZone = (change) => (picks) => ({ ...change, zones: idsOf(picks) });

export const TOOLS = {
  partition: {
    label: "Partition",
    steps: ["Click where the partition starts.", "Click where it ends."],
    draws: true,
    make: drawn("line", { kind: "partition" }),
  },
  remove: {
    label: "Remove a wall",
    steps: ["Click the zone on one side of the wall.", "Click the zone on its other side."],
    make: (picks) => ({ kind: "remove_partition", between: idsOf(picks) }),
  },
  window: {
    label: "Window",
    steps: ["Click an outside wall where the window starts.", "Click where it ends."],
    draws: true,
    make: drawn("line", { kind: "window", height_m: 1.5, sill_m: 0.9 }),
  },
  skylight: {
    label: "Skylight",
    steps: ["Click one corner of the skylight.", "Click the opposite corner."],
    draws: true,
    make: drawn("outline", { kind: "skylight" }),
  },
  close: { label: "Close a zone", steps: ["Click the zone to close."], make: inZone({ kind: "close" }) },
  link: {
    label: "Close a link",
    steps: ["Click a marked door or stair, or the zone on one side.", "Click the zone on its other side."],
    make: (picks) => ({ kind: "close", links: [idsOf(picks)] }),
  },
  divert: {
    label: "Divert",
    steps: ["Click the zone to send people around."],
    make: inZone({ kind: "divert", share: 0.25 }),
  },
  source: {
    label: "Noise source",
    steps: ["Click the zone that holds the source."],
    make: inZone({ kind: "source", power_dba: 95 }),
  },
};

const distance = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);
const toCentimetres = (point) => point.map((metres) => Math.round(metres * 100) / 100);

/** A line that is nearly square to the plan is made so. One spot twice, as by keyboard, gives a shape to edit. */
function pointsFrom([{ point: from }, { point: to }], key) {
  const length = distance(from, to);
  if (length < 0.05) {
    const reach = [STARTER_M / 2, key === "outline" ? STARTER_M / 2 : 0];
    return [-1, 1].map((side) => toCentimetres(from.map((at, axis) => at + side * reach[axis])));
  }
  const isSquare = (axis) => key === "line" && Math.abs(to[axis] - from[axis]) < SQUARE_WITHIN * length;
  return [from, to.map((at, axis) => (isSquare(axis) ? from[axis] : at))].map(toCentimetres);
}

function nearestOn([x, y], [fromX, fromY], [toX, toY]) {
  const [east, north] = [toX - fromX, toY - fromY];
  const along = ((x - fromX) * east + (y - fromY) * north) / (east ** 2 + north ** 2 || 1);
  const share = clamp(along, 0, 1);
  return [fromX + share * east, fromY + share * north];
}

export const zoneFeatures = ({ plan }) =>
  plan.features.filter(({ geometry, properties }) => geometry && properties.kind === "zone");

function nearest(candidates, point, reach, placeOf = (place) => place) {
  const away = (candidate) => distance(placeOf(candidate), point);
  return candidates.filter((each) => away(each) < reach).sort((one, other) => away(one) - away(other))[0];
}

function snapToWall(scene, point, reach) {
  const sides = zoneFeatures(scene)
    .flatMap(({ geometry }) => ringsOf(geometry))
    .flatMap((ring) => ring.slice(1).map((corner, index) => nearestOn(point, ring[index], corner)));
  return nearest(sides, point, reach) ?? point;
}

/** The links that have an end on this storey, each with that end as `at`. */
export function linksOnStorey(scene) {
  const here = new Set(scene.zones.filter(({ storey }) => storey === scene.storey.name).map(({ id }) => id));
  return scene.links
    .map((link) => ({ ...link, at: here.has(link.source) ? link.start : here.has(link.target) && link.end }))
    .filter(({ at }) => at);
}

/** Gives the finished `change`, or else the `sketch` as it now is. */
export function addPick(sketch, { point, zone }, scene, pxPerMetre) {
  const tool = TOOLS[sketch.tool];
  const reach = SNAP_PX / pxPerMetre;
  const link = sketch.tool === "link" && nearest(linksOnStorey(scene), point, reach, ({ at }) => at);
  if (link) {
    const pair = [link.source, link.target ?? "outside"].map(String);
    return { change: { kind: "close", links: [pair], link_kind: link.kind } };
  }
  if (!tool.draws && (!zone || zone === sketch.picks[0]?.zone)) return { sketch };
  const storey = scene.storey.name;
  const earlier = sketch.picks.filter((pick) => !tool.draws || pick.storey === storey);
  const snaps = tool.draws && sketch.tool !== "skylight";
  const picks = [...earlier, { zone, storey, point: snaps ? snapToWall(scene, point, reach) : point }];
  return picks.length < tool.steps.length ? { sketch: { ...sketch, picks } } : { change: tool.make(picks) };
}

export const isDrawnHere = (scene, change) =>
  pointsOf(change).length > 0 &&
  (change.storeys?.includes(scene.storey.name) ??
    change.zones?.some((key) => findZone(scene, key)?.storey === scene.storey.name) ??
    true);

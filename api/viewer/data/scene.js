// A scene is everything that one view shows. It is loaded whole, so that its parts always agree.

import { createClock, DAY, HOUR, MINUTE, toUtcText } from "../time/clock.js";
import { BRIEFLY, get, getAll, KeyRefused, LARGEST_PAGE, pathOfStorey, storeyKey } from "./api.js";
import { readLive, stopFollowing } from "./live.js";
import { shadeByLayer, shadeByStress } from "./shading.js";
import { EMBED, LIVE, RESTORATION, WEEK } from "./view.js";
import { loadWeekLayer } from "./week.js";

export const CURVE_SPANS = {
  "3h": { label: "3 hours", length: 3 * HOUR, step: MINUTE },
  "24h": { label: "Day", length: DAY, step: 5 * MINUTE },
  "7d": { label: "Week", length: 7 * DAY, step: HOUR },
};

const TIMELINE_HOURS = [1, 3, 6, 12, 24, 168];
const MOST_BARS = 400;

/** Null where there is no such building. */
export async function loadScene(wanted) {
  const [scale, { items: layers }, buildings, key, service] = await Promise.all([
    get("scale", {}, Infinity),
    get("layers", {}, Infinity),
    getAll("buildings", {}, BRIEFLY),
    get("key", {}, Infinity),
    get("service", {}, Infinity),
  ]);
  if (EMBED && key.scope !== "read")
    throw new KeyRefused("An embedded view takes only a read key, since every visitor can see it.");
  const building = wanted.building ? buildings.find(({ id }) => id === wanted.building) : buildings[0];
  if (!building) {
    stopFollowing();
    return null;
  }

  const path = `buildings/${building.id}`;
  const untilGeometryChanges = [{}, Infinity, building.geometry];
  const [storeys, zones, { at, isLive, instant, values: found }] = await Promise.all([
    getAll(`${path}/storeys`, ...untilGeometryChanges),
    getAll(`${path}/zones`, ...untilGeometryChanges),
    loadMoment(path, building, wanted.at),
  ]);
  const zone = zones.find(({ id }) => id === wanted.zone);
  // Only the server knows which zones are open. A live value is of this minute or the last.
  const open =
    isLive && zones.some(({ hours }) => hours)
      ? await loadRanking(path, instant - MINUTE, instant + MINUTE)
      : found;
  const ranked = [...found.values()].filter(({ id, excluded }) => !excluded && open.has(id));
  const [worst] = ranked;
  const storey = [zone?.storey, wanted.storey, worst?.storey, zones[0]?.storey, storeys[0].name]
    .map((name) => storeys.find((candidate) => candidate.name === name))
    .find(Boolean);
  const span = Object.hasOwn(CURVE_SPANS, wanted.span) ? wanted.span : "24h";

  const onStorey = { storey: storeyKey(storey) };
  const storeyPath = pathOfStorey(path, storey);
  const clock = createClock(building.timezone);
  const isWeek = wanted.layer === WEEK && !wanted.mode && Boolean(building.scored_to);
  const hour = isWeek ? (wanted.hour ?? clock.hourOfWeek(instant)) : undefined;
  const { name: layerName, timed } = isWeek
    ? { name: WEEK }
    : (layers.find(({ name }) => name === wanted.layer) ?? {});
  // A ranking leaves out zones that are excluded or closed, but the plan shows them.
  const hasUnranked = zones.some((each) => each.storey === storey.name && (each.excluded || each.hours));
  const values =
    hasUnranked && !isLive
      ? worstFirst([...found.values(), ...(await loadStoreyMinute(storeyPath, instant))])
      : found;
  const hasData = [...values.values()].some((value) => value.storey === storey.name);
  // Restoration also changes with the model that is active.
  const untilLayerChanges = layerName === RESTORATION ? [{}, BRIEFLY] : untilGeometryChanges;
  const loadLayer = () =>
    isWeek
      ? loadWeekLayer(path, building, onStorey, hour, scale)
      : get(
          `${storeyPath}/layers/${layerName}`,
          ...(timed ? [{ at: toUtcText(instant) }, BRIEFLY] : untilLayerChanges),
        );
  const [plan, restoration, layer, offsets, timeline, nearest, curve] = await Promise.all([
    get(`${storeyPath}/plan`, ...untilGeometryChanges),
    zone && layerName === RESTORATION && get(`${path}/zones/${zone.id}/restoration`, ...untilLayerChanges),
    ...(layerName
      ? [loadLayer(), null, timed ? loadTimeline(path, building, onStorey) : null]
      : [
          null,
          get(`${storeyPath}/offsets`, ...untilGeometryChanges),
          loadTimeline(path, building, onStorey),
          hasData ? null : get(`${path}/nearest`, { ...onStorey, at: toUtcText(instant) }, BRIEFLY),
          zone && loadCurve(path, building, zone, instant, CURVE_SPANS[span], values.get(zone.id)?.cursor),
        ]),
  ]);
  return {
    // With nothing scored, storey and time stay open, so that the first data is shown when it comes.
    view: {
      building: building.id,
      storey: at === undefined ? wanted.storey : storey.name,
      layer: layerName,
      zone: zone?.id,
      span: zone && span,
      hour,
      at,
    },
    mayManage: key.scope === "manage",
    service,
    path,
    clock,
    scale,
    buildings,
    building,
    storeys,
    storey,
    zones,
    zone,
    instant,
    values,
    ranked,
    layers,
    layer,
    restoration,
    shading: layer ? shadeByLayer(layer) : shadeByStress(values, offsets, scale),
    offsets,
    plan,
    timeline,
    nearest,
    curve,
  };
}

/** What is left of a live scene once nothing vouches for its values. */
export function withoutValues(scene) {
  const values = new Map();
  const shading = scene.layer ? scene.shading : shadeByStress(values, scene.offsets, scene.scale);
  return { ...scene, values, ranked: [], shading };
}

const worstFirst = (values) =>
  new Map(values.toSorted((one, other) => other.gsr_z - one.gsr_z).map((value) => [value.id, value]));

async function loadMoment(path, building, wanted) {
  const at = wanted ?? (await chooseMoment(path, building));
  if (at === undefined || at === LIVE) {
    const { instant, zones } = await readLive(path, building.geometry);
    return { at, isLive: true, instant, values: worstFirst(zones) };
  }
  stopFollowing();
  return { at, isLive: false, instant: at, values: await loadRanking(path, at, at + MINUTE) };
}

async function loadRanking(path, start, end) {
  const period = { from: toUtcText(start), to: toUtcText(end) };
  const { zones } = await get(`${path}/worst`, { ...period, by: "mean", limit: LARGEST_PAGE }, BRIEFLY);
  return worstFirst(zones);
}

async function loadStoreyMinute(storeyPath, instant) {
  const { zones } = await get(`${storeyPath}/heatmap`, { at: toUtcText(instant) }, BRIEFLY);
  return zones.filter((zone) => Number.isFinite(zone.gsr_z));
}

/** Live if anything is; otherwise the worst step of the last day on which the most zones had data. */
async function chooseMoment(path, building) {
  if (!building.scored_to) return undefined;
  // The server decides what is live. The day allows for a browser's wrong clock.
  const isRecent = Date.now() - Date.parse(building.scored_to) < DAY;
  if (isRecent && (await get(`${path}/latest`)).zones.some((zone) => zone.live)) return LIVE;
  const steps = await loadTimeline(path, building, {});
  const fullest = steps.reduce((best, step) => (step.zones >= best.zones ? step : best));
  const worst = steps
    .filter(({ zones, start }) => zones === fullest.zones && start > fullest.start - DAY)
    .reduce((best, step) => (step.stress >= best.stress ? step : best));
  const middle = (worst.start + worst.end) / 2;
  const { before, after } = await get(`${path}/nearest`, { at: toUtcText(middle) });
  const distance = (instant) => Math.abs(instant - middle);
  return [before, after]
    .filter(Boolean)
    .map(Date.parse)
    .sort((one, other) => distance(one) - distance(other))[0];
}

async function loadTimeline(path, building, onStorey) {
  if (!building.scored_to) return [];
  const [start, end] = [building.scored_from, building.scored_to].map(Date.parse);
  const hours =
    TIMELINE_HOURS.find((count) => end - start <= count * HOUR * MOST_BARS) ?? TIMELINE_HOURS.at(-1);
  // Longer bars change more slowly, and have more history behind them.
  const maxAge = 2 * BRIEFLY * hours;
  const { steps } = await get(`${path}/timeline`, { ...onStorey, step: `${hours}h` }, maxAge);
  return steps.map((step) => ({
    ...step,
    start: Math.max(start, Date.parse(step.from)),
    end: Math.min(end, Date.parse(step.to)),
  }));
}

async function loadCurve(path, building, zone, instant, { length, step }, version) {
  // The window moves in eighths, so that it holds still while the time is stepped.
  const eighth = length / 8;
  const last = Math.max(instant + MINUTE, Date.parse(building.scored_to) || 0);
  const end = Math.ceil(Math.min(instant + length / 2, last) / eighth) * eighth;
  const start = end - length;
  const period = { from: toUtcText(start), to: toUtcText(end), step: `${step / MINUTE}m` };
  const points = await getAll(`${path}/zones/${zone.id}/stress`, period, BRIEFLY, version);
  return { start, end, step, points: points.map((point) => ({ ...point, at: Date.parse(point.time) })) };
}

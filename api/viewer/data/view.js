// A view is what the user chose to look at, and it lives in the URL: building, storey, layer, zone, span,
// `at`, which is an instant or LIVE, and a typical week's `hour`. Loading chooses whatever is left undefined.

import { HOURS_IN_WEEK, isUsable, toMinute, toUtcText } from "../time/clock.js";

export const LIVE = "live";
/** The layer that is estimated from geometry alone. With no layer, a view shows stress. */
export const ESTIMATE = "geometry";
export const RESTORATION = "restoration";
export const HEALTH = "sensor_health";
/** The page makes this layer itself, from each zone's typical week. */
export const WEEK = "week";
/** Set in a page without its header, for a frame. With "plan" it has no side panel either. */
export const EMBED = new URLSearchParams(location.search).get("embed") || undefined;

// The fields, of the page and of its modes, that name something in one building.
const OF_BUILDING = [
  "storey",
  "zone",
  "at",
  "device",
  "report",
  "before",
  "compare",
  "origin",
  "destination",
];

/** The change of view that opens another building. */
export const toBuilding = (building) => ({
  ...Object.fromEntries(OF_BUILDING.map((field) => [field, undefined])),
  building,
});

export function readView() {
  const { building, storey, layer, zone, span, at, hour, ...ofMode } = Object.fromEntries(
    new URLSearchParams(location.search),
  );
  // Without an offset, a time would be read on the browser's clock.
  const instant = /(Z|[+-]\d\d:\d\d)$/.test(at) ? toMinute(Date.parse(at)) : NaN;
  return {
    ...ofMode,
    building: Number(building) || undefined,
    storey,
    layer,
    zone: Number(zone) || undefined,
    span,
    hour: /^\d+$/.test(hour) && hour < HOURS_IN_WEEK ? Number(hour) : undefined,
    at: at === LIVE ? LIVE : isUsable(instant) ? instant : undefined,
  };
}

export function viewToUrl(view) {
  const at = typeof view.at === "number" ? toUtcText(view.at) : view.at;
  const fields = Object.entries({ ...view, at, embed: view.embed ?? EMBED });
  const query = String(new URLSearchParams(fields.filter(([, value]) => value !== undefined)));
  return location.pathname + (query && `?${query.replaceAll("%3A", ":")}`);
}

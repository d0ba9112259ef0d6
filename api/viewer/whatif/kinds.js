// Each kind of change: its name, where a new one starts, and the sliders for its figures.

import { driverName, percent, withSign } from "../format.js";

const slider = (label, min, max, step, text) => ({ label, min, max, step, text });
const amount = (label, min, max, step, unit) => slider(label, min, max, step, (value) => `${value} ${unit}`);
const shift = (label, reach, step, unit) =>
  slider(
    label,
    -reach,
    reach,
    step,
    (value) => `${withSign(value, Number.isInteger(value) ? 0 : 1)} ${unit}`,
  );
const factor = (label, min, max) =>
  slider(label, min, max, 0.05, (value) => `${withSign(100 * (value - 1), 0)}%`);
const share = (label) => slider(label, 0.05, 1, 0.05, percent);

export const CHANNELS = {
  noise: { unit: "dBA", reach: 20, step: 1, range: [30, 100] },
  temperature: { unit: "°C", reach: 8, step: 0.5, range: [14, 34] },
  illuminance: { unit: "lx", reach: 1000, step: 25, range: [0, 2000], name: "Light" },
  humidity: { unit: "%", reach: 40, step: 1, range: [10, 90] },
  crowding: { unit: "people/m²", reach: 2, step: 0.1, range: [0, 4] },
  voc: { unit: "ppb", reach: 1000, step: 10, range: [0, 2000] },
  pm25: { unit: "µg/m³", reach: 50, step: 1, range: [0, 150] },
  co2: { unit: "ppm", reach: 1000, step: 25, range: [400, 2500] },
  people: { unit: "people", reach: 200, step: 1, range: [0, 500] },
};

const KINDS = {
  ventilation: {
    name: "Air rate",
    sliders: {
      scale: factor("Outdoor air", 0.25, 5),
      air_rate_per_h: amount("Air changes", 0.5, 20, 0.5, "an hour"),
    },
  },
  cleaning: { name: "Cleaning time", texts: { was: "Cleaned now at", moved_to: "Moved to" } },
  absorption: {
    name: "Absorption",
    sliders: {
      ceiling_share: share("Share of the ceiling"),
      area_m2: amount("Area in each zone", 1, 500, 1, "m²"),
      coefficient: slider("Absorption coefficient", 0.1, 1, 0.05, String),
    },
  },
  source: {
    name: "Noise source",
    sliders: {
      level_dba: amount("Level in its zone", 40, 110, 1, "dBA"),
      power_dba: amount("Sound power", 50, 130, 1, "dBA"),
    },
    toggles: { doors_open: "Doors are open" },
  },
  demand: { name: "Demand", sliders: { scale: factor("People", 0, 3) } },
  close: { name: "Closure" },
  divert: { name: "Diversion", sliders: { share: share("Share of passing trips") } },
  partition: {
    name: "Partition",
    isBuilt: true,
    sliders: {
      thickness_m: amount("Thickness", 0.05, 0.6, 0.05, "m"),
      doorway_m: amount("Doorway", 0.6, 6, 0.1, "m"),
    },
    toggles: { glazed: "Glazed", doorway_m: "With a doorway" },
  },
  remove_partition: { name: "Wall removed", isBuilt: true },
  ceiling: {
    name: "Ceiling",
    isBuilt: true,
    sliders: { add: shift("Height", 2, 0.1, "m"), height_m: amount("Height", 2, 10, 0.1, "m") },
  },
  window: {
    name: "Window",
    isBuilt: true,
    sliders: {
      width_m: amount("Width in each zone", 0.5, 20, 0.5, "m"),
      height_m: amount("Height", 0.3, 3, 0.1, "m"),
      sill_m: amount("Sill", 0, 2, 0.1, "m"),
    },
  },
  skylight: {
    name: "Skylight",
    isBuilt: true,
    sliders: { area_m2: amount("Area in each zone", 1, 100, 1, "m²") },
  },
};

/** What a toggle sets, where that is a figure. */
export const WHEN_ON = { doorway_m: 1.2 };

export const COMMON = {
  Noise: { channel: "noise", add: -3 },
  Temperature: { channel: "temperature", add: -1 },
  Light: { channel: "illuminance", scale: 0.8 },
  "Air rate": { kind: "ventilation", scale: 2 },
  Absorption: { kind: "absorption", ceiling_share: 0.6 },
  Demand: { kind: "demand", scale: 1.2 },
  Ceiling: { kind: "ceiling", add: 0.5 },
};

export const RARER = {
  Humidity: { channel: "humidity", add: -10 },
  Crowding: { channel: "crowding", scale: 0.8 },
  VOC: { channel: "voc", scale: 0.5 },
  "PM2.5": { channel: "pm25", scale: 0.5 },
  "CO₂": { channel: "co2", scale: 0.8 },
  "Cleaning time": { kind: "cleaning", was: "03:30-06:00", moved_to: "23:00-24:00" },
  "Windows, by width": { kind: "window", width_m: 3 },
  "Skylights, by area": { kind: "skylight", area_m2: 10 },
};

export const channelName = (channel) => CHANNELS[channel]?.name ?? driverName(channel || "channel");

export function kindOf(change) {
  if ((change.kind ?? "channel") !== "channel") {
    return Object.hasOwn(KINDS, change.kind) ? KINDS[change.kind] : { name: String(change.kind) };
  }
  const channel = change.channel === "lighting" ? "illuminance" : String(change.channel ?? "");
  const known = !change.unit && CHANNELS[channel];
  const { unit = change.unit ?? "", reach = 100, step = 1, range = [0, 1000] } = known || {};
  return {
    name: channelName(channel),
    sliders: {
      add: shift("Change", reach, step, unit),
      set: amount("Held at", ...range, step, unit),
      scale: factor("Change", 0, 3),
    },
    // Each way to give a channel's new value, with where it starts.
    ways: { add: 0, set: (range[0] + range[1]) / 2, scale: 1 },
  };
}

export const slidersOf = (change) =>
  Object.entries(kindOf(change).sliders ?? {}).filter(([key]) => change[key] !== undefined);

export function changeTitle(change) {
  const { name } = kindOf(change);
  const [[key, figure] = []] = slidersOf(change);
  if (!key || change.line) return name;
  const size = typeof change[key] === "number" ? figure.text(change[key]) : change[key];
  return `${name} ${key === "set" ? "at " : ""}${size}`;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const percent = (share) => `${Math.round(share * 100)}%`;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const stressText = (stress) => String(Math.round(stress));

const fixed = (value, digits) =>
  value.toLocaleString("en-GB", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** What rounds to zero has no sign. */
export function withSign(value, digits = 1) {
  const size = fixed(Math.abs(value), digits);
  return /[1-9]/.test(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}

export const signed = (value) => withSign(value, 2);

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** About three figures, and counts as whole numbers. */
export function number(value, unit) {
  const size = Math.abs(value);
  const digits = size >= 100 || unit === "zones" || unit === "cells" ? 0 : size >= 10 || unit === "m" ? 1 : 2;
  return fixed(value, digits);
}

const WHOLE_LAYERS = ["restoration", "week", "sensor_health"];

/** A layer that runs either side of zero always shows its sign. */
export const layerNumber = ({ name, lowest, unit }, value) =>
  WHOLE_LAYERS.includes(name) ? stressText(value) : lowest < 0 ? signed(value) : number(value, unit);

export function withUnit(text, unit) {
  if (unit === "zones") return counted(Number(text), "zone");
  return unit === "%" ? `${text}%` : `${text} ${unit}`.trim();
}

export function zoneLabel({ name, long_name: longName }) {
  if (!longName || name.includes(longName)) return name;
  return longName.includes(name) ? longName : `${name} ${longName}`;
}

const DRIVER_NAMES = { voc: "VOC", pm25: "PM2.5", co2: "CO₂" };

export const driverName = (driver) => DRIVER_NAMES[driver] ?? sentence(driver);

/** Black or white, whichever has more contrast on a colour like "#e47740". */
export function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}

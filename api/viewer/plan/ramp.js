// A scale of colours, with marks above and below it.

import { html } from "../dom.js";

export const markAt = (share, text) => html("span", { style: { left: `${share}%` } }, text);

export const bandMarks = ({ bands }) => ({
  above: bands.map((band) => markAt((band.lowest + band.highest) / 2, band.name)),
  below: [0, ...bands.map((band) => band.highest)].map((edge) => markAt(edge, edge)),
});

export const ramp = (colours, { above, below }) =>
  html(
    "div",
    { class: "ramp" },
    html("div", { class: "marks" }, above),
    html("div", { class: "colours", style: { background: `linear-gradient(to right, ${colours})` } }),
    html("div", { class: "marks muted" }, below),
  );

// Where people go instead, and how crowded that makes it.

import { html } from "../dom.js";
import { percent } from "../format.js";
import { foldedTable, note } from "./parts.js";

const whole = (value) => Math.round(value).toLocaleString("en-GB");
const flows = (found) => `${whole(found.flow_before)} → ${whole(found.flow_after)}`;
const level = (letter) => html("span", { class: `fruin level-${letter}` }, letter ?? "–");
const levels = (found) => [level(found.level_before), " → ", level(found.level_after)];

const listing = (noun, rows) => foldedTable([noun, "People an hour", "Fruin level"], rows);

function crowdCase(found) {
  const linkRow = (link) => [
    link.name,
    flows(link),
    link.level_after
      ? levels(link)
      : [`${percent(link.load_before)} → ${percent(link.load_after)}`, html("small", {}, "of capacity")],
  ];
  return html(
    "div",
    {},
    note(
      `${found.changes.join(", ")}: ${whole(found.trips_before)} trips an hour before, and ${whole(found.trips_after)} after.`,
    ),
    found.trips_unserved > 0 &&
      html(
        "p",
        { class: "unknown" },
        `${whole(found.trips_unserved)} trips an hour are turned away. Those people are not scored, so this can look like a gain.`,
        found.cut_off.length > 0 && ` Cut off: ${found.cut_off.map(({ name }) => name).join(", ")}.`,
      ),
    listing(
      "Zone",
      found.zones.map((zone) => [
        zone.name,
        flows(zone),
        [levels(zone), !zone.is_recorded && html("small", {}, "assumed")],
      ]),
    ),
    listing("Link", found.links.map(linkRow)),
  );
}

export const crowdCases = (cases) =>
  cases.length > 0 &&
  html(
    "section",
    { "data-key": "crowds" },
    html("h3", {}, "Crowds at the peak"),
    cases.map(crowdCase),
    note("Fruin's levels of service run from A, free flow, to F, a standstill."),
  );

// One device: where it is put, what it last sent, and where it has been.

import { html } from "../dom.js";
import { number, withUnit } from "../format.js";
import { confirming, field, form, select, submit, zoneSelect } from "./forms.js";
import { note, row, table } from "./parts.js";
import { labelOf } from "./plan.js";

const COUNTS = /^(count|total)_/;

export const healthTag = (state) =>
  html("span", { class: `tag setup-${state === "ok" ? "ok" : "check"}` }, state);

export function placeForm(scene, change, go) {
  const { name, history, channels, zone_id: zoneId } = scene.device;
  const isMove = history.length > 0;
  const onchange = ({ target }) => go({ zone: Number(target.value) || undefined });
  const zone = zoneSelect(
    { name: "zone", required: "", onchange },
    scene,
    [["", "Choose on the plan, or here"]],
    zoneId ?? "",
  );
  const since = html("input", { type: "datetime-local", name: "since" });
  const from = () => since.value || undefined;
  const isCounter = channels.some(({ channel }) => COUNTS.test(channel));
  const ends = [
    ["", "Nowhere: it counts within the zone"],
    ["outside", "Outside"],
  ];
  const { across } = history.findLast((place) => place.zone_id === zoneId) ?? {};
  const namesOwnZone = zoneId !== null && !history.some((place) => place.zone_id === zoneId);
  return [
    namesOwnZone &&
      note("Its readings name their own zone. A place set here counts only for readings that do not."),
    form(
      (fields) =>
        change(
          { name, zone: fields.zone, across: fields.across || undefined, from: from() },
          isMove ? "It is moved." : "It is placed.",
        ),
      field("Zone", zone),
      isCounter && field("On the way to", zoneSelect({ name: "across" }, scene, ends, across ?? "")),
      field(
        "Since",
        since,
        isMove ? "Empty means now. Earlier readings stay where they were." : "Empty means all its past.",
      ),
      row(
        submit(isMove ? "Move device" : "Place device"),
        history.some(({ to }) => !to) &&
          confirming("Retire", "Retire it", () =>
            change({ name, retired: true, from: from() }, "It is retired."),
          ),
      ),
    ),
    unitsForm(scene, change),
  ];
}

function unitsForm({ device: { name, channels, units }, choices }, change) {
  const open = choices.channels.filter(
    (each) =>
      each.units.length > 1 && (!channels.length || channels.some(({ channel }) => channel === each.name)),
  );
  const control = (channel) => {
    const declared = units[channel.name];
    const offered = [...new Set([declared ?? "", ...channel.units])].map((unit) => [
      unit,
      unit || "Not declared",
    ]);
    return field(channel.label, select({ name: channel.name }, offered));
  };
  const onSubmit = (fields) =>
    change(
      { name, units: Object.fromEntries(Object.entries(fields).filter(([, unit]) => unit)) },
      "The units are saved.",
    );
  return (
    open.length > 0 &&
    html(
      "details",
      channels.some(({ state }) => state === "unit not known") ? { open: "" } : {},
      html("summary", {}, "Units that it sends"),
      form(
        onSubmit,
        note("For readings still to come."),
        html("div", { class: "setup-fields" }, open.map(control)),
        row(html("button", {}, "Save units")),
      ),
    )
  );
}

export function deviceFacts(scene) {
  const { device, clock, choices } = scene;
  const channelRow = ({ channel, state, last_value: value, unit, refused }) => [
    choices.channels.find(({ name }) => name === channel).label,
    value === null ? "none" : withUnit(number(value), unit),
    [healthTag(state), refused && note(refused)],
  ];
  const stay = ({ zone_id: zone, from, to }) =>
    html(
      "li",
      {},
      labelOf(scene, zone),
      note(
        `${from ? `From ${clock.describe(from)}` : "From the start"}${to ? ` to ${clock.describe(to)}` : ""}`,
      ),
    );
  return [
    html("h3", {}, "Health"),
    note(
      device.last_reading ? `Last reading: ${clock.describe(device.last_reading)}` : "It has never reported.",
    ),
    device.channels.length > 0 && table(["Channel", "Last value", "State"], device.channels.map(channelRow)),
    device.history.length > 0 && [
      html("h3", {}, "Places"),
      html("ul", { class: "setup-items" }, device.history.toReversed().map(stay)),
    ],
  ];
}

// Devices on the plan: those with no zone first, then the rest, each with its health.

import { BRIEFLY, getAll, send } from "../data/api.js";
import { html } from "../dom.js";
import { counted } from "../format.js";
import { createListImport } from "./device-list.js";
import { deviceFacts, healthTag, placeForm } from "./device.js";
import { button, createStatus, field, form } from "./forms.js";
import { createSlot, note, row } from "./parts.js";
import { labelOf, legendOf, PLAIN, shaded } from "./plan.js";

const [WORKING, TO_CHECK] = ["#bfe5cd", "#ffd98a"];
const MOST_LISTED = 100;

const isRetired = ({ zone_id: zone, history }) =>
  zone === null && history.length > 0 && history.every(({ to }) => to);

const tagOf = (device) =>
  isRetired(device) ? html("span", { class: "tag" }, "retired") : healthTag(device.state);

export function createDevices(go, path) {
  const [head, placer, facts, listing] = [0, 1, 2, 3].map(createSlot);
  const status = createStatus();
  const search = html("input", { type: "search", oninput: () => showList() });
  const finder = field("Find a device", search);
  const adder = html(
    "details",
    {},
    html("summary", {}, "Add a device"),
    form(
      ({ name }) => change({ name }, "It is added. Now choose its zone."),
      field("Its name in files and feeds", html("input", { name: "name", required: "" })),
      row(html("button", {}, "Add device")),
    ),
  );
  const lister = createListImport(go, path);
  let scene;

  const change = (device, outcome) =>
    status.run("Saving…", async () => {
      const { items } = await send("POST", `${path}/sensors`, [device]);
      adder.lastChild.reset();
      go({ device: items[0].name, zone: items[0].zone_id ?? undefined });
      return outcome;
    });

  function open(device) {
    status.clear();
    go({ device: device?.name, zone: device?.zone_id ?? undefined });
  }

  function showList() {
    const { device, devices, zone } = scene;
    const text = search.value.trim().toLowerCase();
    const found = devices.filter(({ name, place }) => `${name} ${place ?? ""}`.toLowerCase().includes(text));
    const seen = found.map(({ name, place, state, history }) => [name, place, state, history]);
    listing.show(device ? null : [seen, zone?.id], () => !device && listDevices(scene, found, open));
  }

  return {
    element: html(
      "div",
      { class: "setup-stack" },
      head.element,
      placer.element,
      status.element,
      facts.element,
      finder,
      listing.element,
      adder,
      lister,
    ),
    async load({ zones, view }) {
      const devices = await getAll(`${path}/sensors`, {}, BRIEFLY);
      const byZone = Map.groupBy(devices, (device) => device.zone_id);
      function markOf({ id }) {
        const here = byZone.get(id);
        if (!here) return { summary: "no device" };
        const toCheck = here.filter(({ state }) => state !== "ok").length;
        const text = counted(here.length, "device");
        return {
          colour: toCheck ? TO_CHECK : WORKING,
          text,
          summary: toCheck ? `${text}, ${toCheck} to check` : text,
        };
      }
      return { devices, device: devices.find(({ name }) => name === view.device), ...shaded(zones, markOf) };
    },
    show(next) {
      const { device, devices, zone, building } = (scene = next);
      const isAnother = device && head.element.dataset.device !== device.name;
      head.element.dataset.device = device?.name ?? "";
      adder.hidden = lister.hidden = Boolean(device);
      finder.hidden = Boolean(device) || (devices.length < 10 && !search.value);
      head.show(
        [device?.name, device?.state, device?.place, device?.history],
        () => device && heading(device, open),
      );
      placer.show(
        [device?.name, device?.history, building.geometry],
        () => device && placeForm(scene, change, go),
      );
      if (device && zone) placer.element.querySelector("[name=zone]").value = zone.id;
      facts.show(device, () => device && deviceFacts(scene));
      showList();
      if (isAnother) head.element.querySelector("h2").focus({ preventScroll: true });
    },
    pick: ({ zone }) => go({ zone }),
    legend: () =>
      legendOf(
        [
          [WORKING, "Devices working"],
          [TO_CHECK, "A device to check"],
          [PLAIN, "No named device"],
        ],
        "Health is as of now, so a device that is known only from old files is silent.",
      ),
  };
}

const heading = (device, open) => [
  row(button("‹ All devices", () => open(undefined), { class: "link" })),
  html(
    "div",
    {},
    html("h2", { tabindex: -1 }, device.name, " ", tagOf(device)),
    note(
      device.place ??
        (isRetired(device)
          ? "Its earlier readings stay where they were."
          : "In no zone. Its readings are kept, and count once it is placed."),
    ),
  ),
];

function listDevices(scene, devices, open) {
  if (!scene.devices.length)
    return note(
      "No device is known yet. One appears here when a file or a feed names it, or when you add it. Readings that name only a zone need none.",
    );
  if (!devices.length) return note("No device matches.");
  const item = (device) =>
    html(
      "li",
      {},
      row(
        button(device.name, () => open(device), { class: "link" }),
        tagOf(device),
      ),
      device.place && note(device.place),
    );
  const group = (title, some = []) =>
    some.length > 0 && [
      html("h3", {}, `${title} (${some.length})`),
      html("ul", { class: "setup-items" }, some.slice(0, MOST_LISTED).map(item)),
      some.length > MOST_LISTED && note(`Search to see the other ${some.length - MOST_LISTED}.`),
    ];
  function groupOf(device) {
    if (device.zone_id === null) return isRetired(device) ? "retired" : "unplaced";
    if (device.zone_id === scene.zone?.id) return "here";
    return device.state === "ok" ? "working" : "toCheck";
  }
  const { unplaced, here, toCheck, working, retired } = Object.groupBy(devices, groupOf);
  return [
    scene.zone && group(`In ${labelOf(scene, scene.zone.id)}`, here),
    group("In no zone", unplaced),
    group("To check", toCheck),
    group("Working", working),
    group("Retired", retired),
  ];
}

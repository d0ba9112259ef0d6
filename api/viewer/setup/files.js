// Sensor files: each is checked in turn before it loads, and any load can be undone.

import { getAll, send } from "../data/api.js";
import { html, setChildren } from "../dom.js";
import { counted } from "../format.js";
import { createCheck } from "./check.js";
import { TABLE_FILES } from "./file-options.js";
import { button, confirming, createStatus, dropZone } from "./forms.js";
import { card, createSlot, note, row, table } from "./parts.js";

const figure = (count) => count.toLocaleString("en-GB");

export function createFiles(go, path) {
  const waiting = [];
  const [current, outcome] = [0, 1].map(() => html("div", { class: "setup-stack" }));
  outcome.role = "status";
  const queue = note();
  const loads = createSlot();
  const status = createStatus();
  const hint = "CSV, Excel, OpenDocument or Parquet. Nothing is stored until you have checked it.";
  const drop = dropZone({ label: "Sensor files", hint, accept: TABLE_FILES }, (files) => {
    waiting.push(...files);
    setChildren(outcome);
    checkNext();
  });
  let scene;

  function checkNext() {
    const file = waiting.shift();
    current.replaceChildren(file ? createCheck(file, () => scene, finish) : drop);
    queue.hidden = !waiting.length;
    queue.textContent = `Next: ${waiting.map(({ name }) => name).join(", ")}`;
    current.querySelector("h3, input").focus();
  }

  function finish(result) {
    if (result) setChildren(outcome, describeLoad(result, go));
    checkNext();
    go();
  }

  const undo = ({ id }) =>
    status.run("Undoing…", async () => {
      const { file, removed, restored } = await send("DELETE", `${path}/loads/${id}`);
      setChildren(outcome);
      go();
      return `${file} is undone: ${figure(removed)} readings removed, and ${figure(restored)} restored.`;
    });

  current.append(drop);
  queue.hidden = true;
  return {
    element: html(
      "div",
      { class: "setup-stack" },
      card("Load sensor files", outcome, current, queue),
      card("Loaded so far", status.element, loads.element),
    ),
    load: async () => ({ loads: await getAll(`${path}/loads`) }),
    show(next) {
      scene = next;
      loads.show([scene.loads, scene.building.timezone], () => listLoads(scene, undo));
    },
  };
}

function describeLoad({ file, load_id: id, added, corrected, zones }, go) {
  const where = zones.length === 1 ? zones[0] : counted(zones.length, "zone");
  const counts = `${figure(added)} new${corrected ? ` and ${figure(corrected)} corrected` : ""}`;
  const text =
    id === null
      ? `${file} was loaded before, so nothing changed.`
      : `Loaded ${file}: ${counts} readings, ${zones.length ? `in ${where}` : "which count once their devices are placed"}.`;
  const explore = { mode: undefined, storey: undefined, zone: undefined, layer: undefined, at: undefined };
  return html(
    "div",
    { class: "setup-status" },
    html(
      "div",
      { class: "done" },
      row(
        html("span", {}, text),
        zones.length
          ? button("See the plan", () => go(explore))
          : button("Place devices", () => go({ section: "devices" })),
      ),
    ),
  );
}

function listLoads({ loads, clock }, undo) {
  if (!loads.length) return note("No file has been loaded yet.");
  return table(
    ["File", "Loaded", "New readings", "Corrected", "Take back"],
    loads.map((load) => [
      load.file,
      clock.describe(load.loaded_at),
      figure(load.added),
      figure(load.corrected),
      load.undone_at
        ? note(`Undone ${clock.describe(load.undone_at)}`)
        : confirming("Undo", "Remove its readings", () => undo(load), `Undo ${load.file}`),
    ]),
  );
}

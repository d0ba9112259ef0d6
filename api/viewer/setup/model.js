// Importing IFC files: they are first read with nothing stored, and the account is shown for a decision.

import { send } from "../data/api.js";
import { toBuilding } from "../data/view.js";
import { html, setChildren } from "../dom.js";
import { counted } from "../format.js";
import {
  button,
  createStatus,
  dropZone,
  field,
  form,
  formData,
  submit,
  suggesting,
  tick,
  timeZones,
} from "./forms.js";
import { figures, list, row } from "./parts.js";

export function settingsFields({ name, timezone, neutral_temperature: neutral }) {
  const degrees = { type: "number", min: 10, max: 35, step: "any", required: "" };
  return html(
    "div",
    { class: "setup-fields" },
    field("Building name", html("input", { name: "name", value: name, required: "" })),
    suggesting(
      "Time zone",
      { name: "timezone", value: timezone, required: "" },
      timeZones(),
      "Where the building is. Sensor times are read on this clock.",
    ),
    field(
      "Neutral temperature (°C)",
      html("input", { name: "neutral_temperature", value: neutral, ...degrees }),
      "What is ordinary there: 23, or about 26 in the tropics.",
    ),
  );
}

export function createNewModel(go) {
  return createImport({
    label: "IFC file",
    check: (file) => send("POST", "buildings", formData({ file, new: true, timezone: "UTC", dry_run: true })),
    fields: ({ building }) => settingsFields({ ...building, timezone: "" }),
    action: "Import building",
    async store(file, fields) {
      const { building } = await send("POST", "buildings", formData({ file, new: true, ...fields }));
      go({ ...toBuilding(building.id), mode: "setup", section: "files" });
    },
  });
}

export function createRevision(path, go) {
  return createImport({
    label: "Revised IFC file",
    check: (file) => send("POST", `${path}/ifc`, formData({ file, dry_run: true })),
    fields: revisionFields,
    action: "Import revision",
    async store(file, fields) {
      const result = await send("POST", `${path}/ifc`, formData({ file, ...fields }));
      go();
      return `The revision is imported: ${describeChanges(result)}.`;
    },
  });
}

function createImport({ label, check, fields, action, store }) {
  const status = createStatus();
  const body = html("div", { class: "setup-stack" });
  const hint = "IFC2X3, IFC4 or IFC4X3. Choose the parts of a split model together.";
  const drop = dropZone({ label, hint, accept: ".ifc,.ifczip" }, read);
  const reset = () => setChildren(body, drop);

  function read(files) {
    const names = files.map(({ name }) => name).join(", ");
    const onSubmit = (given) =>
      status.run(`Importing ${names}…`, async () => {
        const outcome = await store(files, given);
        reset();
        return outcome;
      });
    const cancel = () => (reset(), status.clear(), drop.firstChild.focus());
    status.run(`Reading ${names}…`, async () => {
      const result = await check(files);
      const heading = html("h3", { tabindex: -1 }, `Found in ${names}`);
      setChildren(
        body,
        heading,
        account(result),
        form(onSubmit, fields(result), row(submit(action), button("Cancel", cancel))),
      );
      heading.focus();
    });
  }

  reset();
  return html("div", { class: "setup-stack" }, body, status.element);
}

function account({ building, area_m2: area, found, doubts }) {
  const counts = { storeys: building.storeys, zones: building.zones, "m² of floor": Math.round(area) };
  const parts = Object.entries(found).filter(([noun, count]) => count && !Object.hasOwn(counts, noun));
  return [
    figures([...Object.entries(counts), ...parts].map(([noun, count]) => [count, noun])),
    doubts.length
      ? html("div", { class: "setup-doubt" }, html("strong", {}, "Worth checking"), list(doubts))
      : html("p", { class: "muted" }, "Nothing in the model looked doubtful."),
  ];
}

const describeChanges = (result) =>
  `${counted(result.zones_kept, "zone")} kept, ${result.zones_added.length} added, ${result.zones_removed.length} removed`;

function revisionFields(result) {
  const named = (title, zones) =>
    zones.length > 0 &&
    html("details", {}, html("summary", {}, `${title} (${zones.length})`), zones.join(", "));
  const removed = result.zones_removed.length;
  const consent = tick(`Remove ${counted(removed, "zone")}. History up to that date stays.`, "yes", false);
  consent.firstChild.required = true;
  return [
    html("p", {}, `${describeChanges(result)}. Kept zones keep their devices, history and corrections.`),
    removed > result.zones_kept &&
      html("p", { class: "setup-doubt" }, "Most zones would go. If this is another building, add it below."),
    named("Added", result.zones_added),
    named("Removed", result.zones_removed),
    html(
      "div",
      { class: "setup-fields" },
      field("Counts from", html("input", { type: "datetime-local", name: "since" }), "Empty means now."),
    ),
    removed > 0 && consent,
  ];
}

// One sensor file's dry run. Every answer runs it again, and it loads only as it was last shown.

import { send } from "../data/api.js";
import { inFileWords, optionsIn } from "../data/wording.js";
import { html, setChildren } from "../dom.js";
import { columnTable } from "./columns.js";
import { DATE_ORDERS, DECIMALS, ENCODINGS } from "./file-options.js";
import {
  button,
  createStatus,
  field,
  formData,
  option,
  select,
  suggesting,
  timeZones,
  zoneSelect,
} from "./forms.js";
import { createSlot, figures, list, note, row } from "./parts.js";

/** `onDone` gets the load's result, or nothing if the file is skipped. */
export function createCheck(file, sceneNow, onDone) {
  const { path } = sceneNow();
  const answers = { column: new Map(), unit: new Map() };
  const settings = settingsForm(sceneNow(), check);
  const [verdict, columns] = [html("div", { class: "setup-stack", role: "status" }), createSlot()];
  const status = createStatus();
  const load = button("Load readings", store, { class: "primary" });
  const element = html(
    "div",
    { class: "setup-stack" },
    html("h3", { tabindex: -1 }, file.name),
    settings,
    verdict,
    row(
      load,
      button("Skip this file", () => onDone()),
    ),
    status.element,
    columns.element,
  );
  let isChecking = false;

  function fields() {
    const pairs = (chosen) => [...chosen].filter(([, value]) => value).map((pair) => pair.join("="));
    return {
      ...Object.fromEntries(new FormData(settings)),
      column: pairs(answers.column),
      unit: pairs(answers.unit),
    };
  }

  async function check() {
    load.disabled = true;
    if (isChecking) return;
    isChecking = element.ariaBusy = true;
    setChildren(
      verdict,
      html("p", { class: "setup-status muted" }, html("progress", { "aria-hidden": true }), "Checking…"),
    );
    const asked = fields();
    const preview = await send("POST", `${path}/loads/preview`, formData({ file, ...asked })).catch(
      (error) => ({
        outline: [],
        question: error.message,
        hasFailed: true,
      }),
    );
    isChecking = element.ariaBusy = false;
    if (JSON.stringify(asked) !== JSON.stringify(fields())) return check();
    show(preview);
  }

  function show(preview) {
    const { outline, result, question } = preview;
    const doubts = result ? [...result.notes, ...result.rejected.map(({ reason }) => reason)] : [question];
    const asked = doubts.flatMap(optionsIn);
    for (const control of settings.elements) control.classList.toggle("asked", asked.includes(control.name));
    offerSheets(settings.elements.sheet, outline);
    setChildren(
      verdict,
      result ? account(result, sceneNow()) : html("p", { class: "setup-doubt" }, inFileWords(question)),
      preview.hasFailed && row(button("Check again", check)),
    );
    columns.show([preview, fields()], () => columnTable(preview, doubts, answers, sceneNow().choices, check));
    load.disabled = !result;
  }

  function store() {
    status.run("Loading…", async () => {
      const data = formData({ file, ...fields() });
      const controls = [...element.querySelectorAll(":is(button, select, input):enabled")];
      for (const control of controls) control.disabled = true;
      try {
        onDone(await send("POST", `${path}/loads`, data));
      } finally {
        for (const control of controls) control.disabled = false;
      }
    });
  }

  check();
  return element;
}

function settingsForm(scene, onchange) {
  const sheet = field("Sheet", select({ name: "sheet" }, [["", "Every sheet"]]));
  sheet.hidden = true;
  return html(
    "form",
    { class: "setup-fields", onchange, onsubmit: (event) => event.preventDefault() },
    field("Zone", zoneSelect({ name: "zone" }, scene, [["", "As the file names it"]])),
    field(
      "Device name",
      html("input", { name: "sensor", placeholder: "Optional" }),
      "Keeps two devices in one zone apart.",
    ),
    suggesting(
      "Time zone of the file",
      { name: "timezone", placeholder: scene.building.timezone },
      timeZones(),
      "Or a fixed offset, such as UTC+1.",
    ),
    field("Date order", select({ name: "date_order" }, DATE_ORDERS)),
    field("Decimal mark", select({ name: "decimal" }, DECIMALS)),
    field("Encoding", select({ name: "encoding" }, ENCODINGS)),
    sheet,
  );
}

function offerSheets(control, outline) {
  const sheets = new Set(outline.map(({ sheet }) => sheet));
  if (sheets.size < 2 || control.length > 1) return;
  control.append(...[...sheets].map((sheet) => option([sheet, sheet])));
  control.parentNode.hidden = false;
}

function account(result, { clock }) {
  const { rows, added, corrected, unchanged, repeated, zones, notes, rejected } = result;
  const [first, last] = [result.first, result.last].map(clock.describe);
  const others = [
    [corrected, "replace a stored value"],
    [unchanged, "already stored"],
    [repeated, "given twice"],
  ];
  const where =
    zones.length > 5 ? `${zones.slice(0, 5).join(", ")} and ${zones.length - 5} more` : zones.join(", ");
  const faults = rejected.map(
    ({ count, reason, lines }) =>
      `${count} rejected (line ${lines.slice(0, 5).join(", ")}${count > 5 ? ", …" : ""}): ${inFileWords(reason)}`,
  );
  const doubts = [...notes.map(inFileWords), ...faults];
  return [
    figures([[rows, "rows"], [added, "new readings"], ...others.filter(([count]) => count)]),
    note(`${first} to ${last}${where && `, in ${where}`}. Time zone of the file: ${result.timezone}.`),
    doubts.length > 0 &&
      html("div", { class: "setup-doubt" }, html("strong", {}, "Worth checking"), list(doubts)),
  ];
}

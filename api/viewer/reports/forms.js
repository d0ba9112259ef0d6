// Making a report, and setting the hour of the nightly one.

import { send } from "../data/api.js";
import { html } from "../dom.js";
import { DAY, HOUR, MINUTE, onTheHour } from "../time/clock.js";

const dayAfter = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);

export function createForms(go) {
  const parts = [createMaker(go), createSchedule(go)];
  const element = html(
    "div",
    { class: "report-forms" },
    parts.map((part) => part.element),
  );
  function show(scene) {
    element.hidden = !scene.mayManage;
    for (const part of parts) part.show(scene);
  }
  return { element, show };
}

function createMaker(go) {
  const [first, last] = [{ required: "" }, {}].map((own) => html("input", { type: "date", ...own }));
  const make = html("button", { class: "primary" }, "Make report");
  const bar = html("progress", { max: 1, "aria-label": "Making the report" });
  const cancel = html("button", { type: "button", onclick: () => running.abort() }, "Cancel");
  const busy = html("div", { class: "controls", hidden: "" }, bar, cancel);
  const hint = html("p", { class: "muted" });
  const fault = html("p", { class: "fault", role: "alert", hidden: "" });
  let path, running;

  async function submit(event) {
    event.preventDefault();
    if (running) return;
    const asked = path;
    const period = last.value ? { from: first.value, to: dayAfter(last.value, 1) } : { date: first.value };
    running = new AbortController();
    bar.removeAttribute("value");
    [busy.hidden, fault.hidden, make.disabled] = [false, true, true];
    try {
      const onProgress = (share) => share && (bar.value = share);
      const { id } = await send("POST", `${path}/reports`, period, { onProgress, signal: running.signal });
      // Whoever has gone elsewhere meanwhile is left there.
      if (asked === path && element.offsetParent) go({ report: String(id), before: undefined });
    } catch (error) {
      Object.assign(fault, { textContent: error.message, hidden: running.signal.aborted });
    }
    [busy.hidden, make.disabled, running] = [true, false, undefined];
  }

  first.onchange = () => (last.min = first.value);
  const element = html(
    "form",
    { class: "card", onsubmit: submit },
    html("h2", null, "Make a report"),
    html(
      "div",
      { class: "controls" },
      html("label", null, "Day", first),
      html("label", null, "Through (optional)", last),
      make,
    ),
    hint,
    busy,
    fault,
  );

  function show({ building, clock, path: shown }) {
    const dayOf = (instant) => clock.toTyped(instant).slice(0, 10);
    const [start, end] = [building.scored_from, building.scored_to].map(Date.parse);
    hint.textContent = end
      ? `There are predictions from ${dayOf(start)} to ${dayOf(end - MINUTE)}.`
      : "This building has no predictions yet, so a report would be empty.";
    first.max = dayOf(Date.now());
    if (shown === path) return;
    path = shown;
    // The last day that is over and has more than the tail of its last readings.
    const yesterday = dayAfter(first.max, -1);
    const latest = end ? dayOf(Math.max(start, end - 3 * HOUR)) : yesterday;
    first.value = last.min = latest === first.max && dayOf(start) < latest ? yesterday : latest;
    [last.value, fault.hidden] = ["", true];
  }
  return { element, show };
}

function createSchedule(go) {
  const hours = Array.from({ length: 24 }, (_, hour) => html("option", { value: hour }, onTheHour(hour)));
  const select = html("select", null, html("option", { value: "off" }, "Off"), hours);
  const status = html("span", { role: "status" });
  const note = html("p", { class: "muted" });
  let path, stored;

  async function save(event) {
    event.preventDefault();
    try {
      await send("PATCH", path, { report_hour: select.value === "off" ? "off" : Number(select.value) });
      Object.assign(status, { textContent: "Saved.", className: "muted" });
      go();
    } catch (error) {
      Object.assign(status, { textContent: error.message, className: "fault" });
    }
  }

  select.onchange = () => (status.textContent = "");
  const element = html(
    "form",
    { class: "card", onsubmit: save },
    html("h2", null, "Nightly report"),
    html(
      "div",
      { class: "controls" },
      html("label", null, "Written at", select),
      html("button", null, "Save"),
      status,
    ),
    note,
  );

  function show({ building, path: shown }) {
    if (shown === path && building.report_hour === stored) return;
    if (shown !== path) status.textContent = "";
    [path, stored] = [shown, building.report_hour];
    select.value = stored;
    note.textContent = `It covers the day before, in ${building.timezone}. Choose who gets it under Alerts.`;
  }
  return { element, show };
}

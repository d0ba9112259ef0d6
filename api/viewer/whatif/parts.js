// Controls and pieces of text that scenarios and journeys share.

import { inPageWords } from "../data/wording.js";
import { html } from "../dom.js";
import { zoneLabel } from "../format.js";

const MOST_ROWS = 8;

export const button = (text, onclick, attributes) =>
  html("button", { type: "button", onclick, ...attributes }, text);

export const field = (label, control) => html("label", { class: "field" }, html("span", {}, label), control);

export const note = (...text) => html("p", { class: "note" }, text);

export const toggle = (label, isOn, onChange) =>
  html(
    "label",
    { class: "toggle" },
    html("input", {
      type: "checkbox",
      ...(isOn && { checked: "" }),
      onchange: ({ target }) => onChange(target.checked),
    }),
    label,
  );

/** `groups` are `[label, [[value, text], …]]`, with no label for options that stand alone. */
export function menu(groups, chosen, onChange, attributes) {
  const option = ([value, text]) =>
    html("option", { value, ...(String(value) === chosen && { selected: "" }) }, text);
  return html(
    "select",
    { onchange: ({ target }) => onChange(target.value), ...attributes },
    groups.map(([label, options]) =>
      label ? html("optgroup", { label }, options.map(option)) : options.map(option),
    ),
  );
}

export const zoneGroups = ({ zones }) =>
  [...Map.groupBy(zones, ({ storey }) => storey)].map(([storey, listed]) => [
    storey,
    listed.filter((zone) => !zone.not_floor).map((zone) => [zone.id, zoneLabel(zone)]),
  ]);

export const choices = (label, texts, chosen, onChoose) =>
  html(
    "div",
    { class: "joined choices", role: "group", "aria-label": label },
    Object.entries(texts).map(([value, text]) =>
      button(text, () => onChoose(value), { "aria-pressed": value === chosen }),
    ),
  );

/** The first cell of each row heads it. */
export const table = (headings, rows) =>
  html(
    "table",
    { class: "figures" },
    html(
      "tr",
      {},
      headings.map((text) => html("th", { scope: "col" }, text)),
    ),
    rows.map(([name, ...cells]) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, name),
        cells.map((cell) => html("td", {}, cell)),
      ),
    ),
  );

/** A table of the first rows, with the rest to unfold. */
export function foldedTable(headings, rows) {
  const rest = rows.slice(MOST_ROWS);
  return [
    rows.length > 0 && table(headings, rows.slice(0, MOST_ROWS)),
    rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), table(headings, rest)),
  ];
}

export const noteList = (texts) =>
  html(
    "ul",
    { class: "notes" },
    texts.map((text) => html("li", {}, inPageWords(text))),
  );

/** What a runner is doing, unless it is idle or done. */
export function runState({ state, progress, error, cancel, retry }, doing) {
  const parts = {
    running: () => [
      html("progress", { "aria-label": doing, ...(progress && { value: progress }) }),
      html("span", { class: "muted" }, `${doing}…`),
      button("Cancel", cancel),
    ],
    failed: () => [html("span", { class: "fault", role: "alert" }, error), button("Try again", retry)],
    cancelled: () => [html("span", { class: "muted" }, "Cancelled."), button("Run again", retry)],
  }[state];
  return parts && html("div", { class: "run small", "data-key": "run" }, parts());
}

// The controls that the sections of Set up share.

import { html, setChildren } from "../dom.js";
import { zoneLabel } from "../format.js";

let lastId = 0;

export function field(label, control, hint) {
  control.id = `setup-field-${++lastId}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return html(
    "div",
    { class: "setup-field" },
    html("label", { for: control.id }, label),
    control,
    hint && html("small", { id: `${control.id}-hint`, class: "muted" }, hint),
  );
}

export function tick(label, name, checked) {
  const box = Object.assign(html("input", { type: "checkbox", name }), { checked });
  return html("label", { class: "setup-tick" }, box, label);
}

export const option = ([value, label]) => html("option", { value }, label);

/** `choices` are pairs of value and label. */
export function select(attributes, choices, chosen) {
  return Object.assign(html("select", attributes, choices.map(option)), { value: chosen ?? choices[0]?.[0] });
}

/** Zones by storey, after any `others`. */
export function zoneSelect(attributes, { storeys, zones }, others, chosen = "") {
  const byStorey = Map.groupBy(zones, (zone) => zone.storey);
  const groups = storeys
    .filter(({ name }) => byStorey.has(name))
    .map(({ name }) =>
      html(
        "optgroup",
        { label: name },
        byStorey
          .get(name)
          .map((zone) => [zone.id, zoneLabel(zone)])
          .sort(([, one], [, other]) => one.localeCompare(other, "en", { numeric: true }))
          .map(option),
      ),
    );
  return Object.assign(html("select", attributes, others.map(option), groups), { value: chosen });
}

/** An input with suggestions, and its list of them. */
export function suggesting(label, attributes, suggestions, hint) {
  const id = `setup-list-${++lastId}`;
  const element = field(label, html("input", { ...attributes, list: id, autocomplete: "off" }), hint);
  const options = suggestions.map((value) => html("option", { value }));
  element.append(html("datalist", { id }, options));
  return element;
}

export const timeZones = () => ["UTC", ...Intl.supportedValuesOf("timeZone")];

export const button = (label, onclick, attributes) =>
  html("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

export const submit = (label) => html("button", { class: "primary", "data-key": label }, label);

/** `onSubmit` gets the fields by name. */
export function form(onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target)));
  };
  return html("form", { class: "setup-stack", onsubmit }, children);
}

/** Leaves out fields that are empty, and repeats those that are lists. */
export function formData(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields))
    for (const value of [values].flat()) if (value) data.append(name, value);
  return data;
}

export function dropZone({ label, hint, accept, multiple = true }, onFiles) {
  const take = (files) => files.length && onFiles([...files].slice(0, multiple ? undefined : 1));
  const onchange = ({ target }) => {
    take(target.files);
    target.value = "";
  };
  const input = html("input", { type: "file", accept, "aria-label": label, onchange });
  const hover = (isOver) => (event) => {
    event.preventDefault();
    event.currentTarget.classList.toggle("over", isOver);
    if (event.type === "drop") take(event.dataTransfer.files);
  };
  return html(
    "label",
    { class: "setup-drop", ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    Object.assign(input, { multiple }),
    html("strong", {}, label),
    html("span", {}, "Drop here, or ", html("u", {}, "choose")),
    html("small", { class: "muted" }, hint),
  );
}

/** Says how a change is going. `run` takes one at a time, and shows the text that its work gives. */
export function createStatus() {
  const element = html("div", { class: "setup-status", role: "status" });
  const say = (kind, ...text) => setChildren(element, text.at(-1) && html("p", { class: kind }, text));
  let isBusy = false;
  async function run(doing, work) {
    if (isBusy) return;
    isBusy = true;
    say("muted", html("progress", { "aria-hidden": true }), doing);
    try {
      say("done", await work());
    } catch (error) {
      say("fault", error.message);
    }
    isBusy = false;
  }
  return { element, run, clear: () => isBusy || say() };
}

/** A button that asks once more, in its own place. */
export function confirming(label, question, onConfirm, name = label) {
  const holder = html("span", { class: "controls" });
  const ask = button(
    label,
    () => {
      holder.replaceChildren(button(question, onConfirm, { class: "setup-danger" }), button("Keep", keep));
      holder.lastChild.focus();
    },
    { "aria-label": name, "data-key": name },
  );
  function keep() {
    holder.replaceChildren(ask);
    ask.focus();
  }
  holder.append(ask);
  return holder;
}

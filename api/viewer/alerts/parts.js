// What the lists and forms of this mode share.

import { html } from "../dom.js";

export const button = (key, label, onclick, attributes) =>
  html("button", { type: "button", "data-key": `${label} ${key}`, onclick, ...attributes }, label);

export const field = (label, control, hint) =>
  html("label", {}, html("span", {}, label), control, hint && html("small", {}, hint));

export const input = (name, attributes) => html("input", { name, autocomplete: "off", ...attributes });

export const option = (value, label, isChosen) =>
  html("option", { value, ...(isChosen && { selected: "" }) }, label);

export const empty = (title, text, ...more) =>
  html("div", { class: "card empty" }, html("h3", {}, title), html("p", { class: "muted" }, text), more);

/** A line for how the last action went. `run` shows what its action returns or throws, and loads the view again. */
export function createOutcome(go) {
  const element = html("p", { class: "outcome", role: "status" });
  async function run(action, whileWaiting = "") {
    element.classList.remove("fault");
    element.textContent = whileWaiting;
    try {
      element.textContent = (await action()) ?? "";
    } catch (error) {
      element.classList.add("fault");
      element.textContent = error.message;
      element.scrollIntoView({ block: "nearest" });
    }
    go();
  }
  return { element, run };
}

/** Puts a form in `holder`. It stays, with what was typed, until it is saved or cancelled. */
export function openForm(holder, title, fields, save, saveLabel = "Save") {
  const opener = document.activeElement;
  const fault = html("p", { class: "fault", role: "alert" });
  const submit = html("button", { class: "primary" }, saveLabel);
  function close() {
    holder.replaceChildren();
    opener?.focus();
  }
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      await save(new FormData(form));
      close();
    } catch (error) {
      fault.textContent = error.message;
      submit.disabled = false;
    }
  }
  const form = html(
    "form",
    { class: "card", "aria-label": title, onsubmit },
    html("h3", {}, title),
    fields,
    fault,
    html("div", { class: "controls" }, submit, button("form", "Cancel", close)),
  );
  holder.replaceChildren(form);
  form.querySelector("input:not([readonly])")?.focus();
  if (!form.contains(document.activeElement)) submit.focus();
}

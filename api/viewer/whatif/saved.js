// The tab of saved scenarios.

import { send } from "../data/api.js";
import { html } from "../dom.js";
import { button, note, toggle } from "./parts.js";

const MOST_COMPARED = 4;

export function createSaved(redraw) {
  const ticked = new Set();
  let isBusy, fault, doomed;

  async function write(request, go) {
    [isBusy, fault, doomed] = [true, undefined, undefined];
    redraw();
    fault = await request.then(
      () => undefined,
      (error) => error.message,
    );
    isBusy = false;
    redraw();
    go();
  }

  function saveForm({ path, saved }, { state: { scenario }, edit, go }) {
    const name = String(scenario.name ?? "");
    const replace = saved.some((each) => each.name === name.trim());
    const save = () => isBusy || write(send("POST", `${path}/scenarios?replace=${replace}`, scenario), go);
    function onsubmit(event) {
      event.preventDefault();
      // Enter in the name must not overwrite a scenario.
      if (replace) event.target.querySelector("button").focus();
      else save();
    }
    if (!scenario.change.length) return note("Add a change, and you can save the scenario here.");
    return html(
      "form",
      { class: "field", onsubmit },
      html("input", {
        value: name,
        required: "",
        placeholder: "Name this scenario",
        "aria-label": "Name of the scenario",
        oninput: ({ target }) => edit(() => (scenario.name = target.value || undefined)),
      }),
      html(
        "button",
        { class: "primary", ...(replace && { type: "button", onclick: save }) },
        isBusy ? "Working…" : replace ? "Replace" : "Save",
      ),
    );
  }

  function item({ name, scenario, last_run: run, outdated, saved_at: savedAt }, scene, { start, go }) {
    const remove = () => write(send("DELETE", `${scene.path}/scenarios/${encodeURIComponent(name)}`), go);
    function ask(about) {
      doomed = about;
      redraw();
    }
    function tick(isOn) {
      ticked[isOn ? "add" : "delete"](name);
      redraw();
    }
    const title = html("strong", {}, name);
    return html(
      "li",
      { class: "change kept", "data-key": name },
      run ? toggle(title, ticked.has(name), tick) : title,
      html("small", {}, run?.summary ?? "It has no result yet. A long run goes on in the background."),
      outdated && html("small", { class: "fault" }, "The model or the building has changed since it ran."),
      html(
        "div",
        { class: "buttons small" },
        button("Open", () => start(scenario), { "aria-label": `Open ${name}` }),
        scene.mayManage &&
          (doomed === name
            ? [button("Keep", () => ask()), button("Delete for good", remove, { class: "fault" })]
            : button("Delete", () => ask(name), { "aria-label": `Delete ${name}` })),
        html("small", {}, scene.clock.describe(savedAt)),
      ),
    );
  }

  return (scene, work) => {
    const names = scene.saved.map(({ name }) => name).filter((name) => ticked.has(name));
    const canCompare = names.length >= 2 && names.length <= MOST_COMPARED;
    return [
      scene.mayManage
        ? saveForm(scene, work)
        : note("Your key cannot save. The page's address holds this scenario."),
      fault && html("p", { class: "fault", role: "alert" }, fault),
      html("h3", {}, "Saved scenarios"),
      !scene.saved.length && note("There are none yet."),
      html(
        "ul",
        { class: "changes" },
        scene.saved.map((each) => item(each, scene, work)),
      ),
      scene.saved.length > 1 &&
        html(
          "div",
          { class: "buttons" },
          button(
            "Compare side by side",
            () => work.go({ compare: JSON.stringify(names) }),
            !canCompare && { disabled: "" },
          ),
          html("small", {}, `Tick 2 to ${MOST_COMPARED}.`),
        ),
    ];
  };
}

// Where alerts, reports and current values go, and how each place is faring.

import { send } from "../data/api.js";
import { html, setChildren } from "../dom.js";
import { sentence } from "../format.js";
import { destinationFields, KINDS, readDestination } from "./destination_form.js";
import { button, createOutcome, empty, openForm } from "./parts.js";

const STATES = { ok: "Working", failing: "Failing", unused: "Not used yet" };

export function createDestinations(go) {
  const outcome = createOutcome(go);
  const [secret, editor, cards] = [html("div"), html("div"), html("div", { class: "stacked" })];
  const element = html("div", { class: "stacked" }, outcome.element, secret, editor, cards);
  let scene;
  const pathOf = (name) => `${scene.path}/destinations/${encodeURIComponent(name)}`;

  function edit(earlier) {
    async function save(data) {
      const change = readDestination(data, earlier);
      if (!earlier && scene.alerting.destinations.some(({ name }) => name === change.name))
        throw new Error("A destination already has that name; choose another.");
      const saved = await send("POST", `${scene.path}/destinations`, change);
      if (saved.secret) showSecret(saved);
      go();
    }
    openForm(
      editor,
      earlier ? `Replace ${earlier.name}` : "New destination",
      destinationFields(earlier),
      save,
    );
  }

  const showSecret = (saved) =>
    setChildren(
      secret,
      html(
        "div",
        { class: "card secret", role: "status" },
        html("h3", {}, `The signing secret of ${saved.name}`),
        html("p", {}, "Copy it to the receiver now. It is not shown again."),
        html("code", {}, saved.secret),
        html(
          "div",
          {},
          button("secret", "Done", () => secret.replaceChildren()),
        ),
      ),
    );

  const test = (name) =>
    outcome.run(async () => {
      const { error } = await send("POST", `${pathOf(name)}/test`);
      if (error) throw new Error(error);
      return `${name} took the test.`;
    }, `Sending a test to ${name}…`);

  const retry = (name) =>
    outcome.run(() => send("POST", `${pathOf(name)}/retry`).then(() => `Trying ${name} again.`));

  function remove(name) {
    const warning = html("p", {}, "Messages that wait for it will not be sent.");
    const save = () => send("DELETE", pathOf(name)).then(() => go());
    openForm(editor, `Remove ${name}?`, warning, save, "Remove destination");
  }

  function card(destination) {
    const { name, state, waiting, failed, every_s: every } = destination;
    const sends = destination.sends.map((topic) => (topic === "values" ? `values every ${every} s` : topic));
    const facts = [
      destination.kind !== "push" && `${destination.sent} sent, ${waiting} waiting, ${failed} given up`,
      destination.last_sent && `last sent ${scene.clock.describe(destination.last_sent)}`,
      destination.next_attempt && `next try ${scene.clock.describe(destination.next_attempt)}`,
    ];
    return html(
      "article",
      { class: "card entry" },
      html(
        "div",
        { class: "story" },
        html(
          "div",
          { class: "controls" },
          html("h3", {}, name),
          html("span", { class: "muted" }, KINDS[destination.kind].label),
          html("span", { class: `tag ${state}` }, STATES[state]),
        ),
        html(
          "p",
          {},
          `${sentence(sends.join(" and "))} to ${destination.to.join(", ") || destination.address}`,
        ),
        destination.error && html("p", { class: "fault" }, destination.error),
        html("small", { class: "muted" }, facts.filter(Boolean).join(" · ")),
      ),
      html(
        "div",
        { class: "controls" },
        (failed > 0 || (waiting > 0 && state === "failing")) && button(name, "Retry now", () => retry(name)),
        button(name, "Send a test", () => test(name)),
        button(name, "Replace", () => edit(destination)),
        button(name, "Remove…", () => remove(name)),
      ),
    );
  }

  function show(shown) {
    if (scene?.path !== shown.path)
      for (const part of [secret, editor, outcome.element]) part.replaceChildren();
    scene = shown;
    const { destinations } = scene.alerting;
    const add = button("destination", "Add a destination", () => edit(), { class: "primary" });
    setChildren(
      cards,
      destinations.length
        ? [destinations.map(card), html("div", {}, add)]
        : empty(
            "No destinations",
            "Send alerts, nightly reports and current values to people and systems.",
            add,
          ),
    );
  }

  return { element, show };
}

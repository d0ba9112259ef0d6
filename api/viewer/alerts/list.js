// Open or past alerts, each with its driver and what to try.

import { send } from "../data/api.js";
import { LIVE } from "../data/view.js";
import { html, setChildren } from "../dom.js";
import { driverName, inkOn, sentence, stressText, zoneLabel } from "../format.js";
import { MINUTE, toMinute } from "../time/clock.js";
import { button, createOutcome, empty, field, input, openForm } from "./parts.js";

const ENDINGS = {
  recovered: "as the zone recovered",
  "by hand": "by hand",
  "no longer watched": "as no rule watches it any longer",
};

export function createList(go) {
  const outcome = createOutcome(go);
  const [editor, cards] = [html("div"), html("div", { class: "stacked" })];
  const element = html("div", { class: "stacked" }, outcome.element, editor, cards);
  let shownFor;

  function clear({ path }, alert) {
    const fields = [
      html("p", { class: "muted" }, "If its stress stays high, the rule will open another."),
      field("Note", input("note", { maxlength: 500 })),
    ];
    const save = (data) =>
      send("POST", `${path}/alerts/${alert.id}/clear`, { note: data.get("note") }).then(() => go());
    openForm(editor, `Clear the alert in ${zoneLabel(alert.zone)}`, fields, save, "Clear alert");
  }

  function actions(scene, alert) {
    const acknowledge = async () => {
      await send("POST", `${scene.path}/alerts/${alert.id}/acknowledge`);
    };
    return html(
      "div",
      { class: "controls" },
      alert.state === "open" &&
        button(alert.id, "Acknowledge", () => outcome.run(acknowledge), { class: "primary" }),
      button(alert.id, "Clear…", () => clear(scene, alert)),
    );
  }

  function card(scene, alert) {
    const { zone, estimate, state } = alert;
    // The last of the minutes that opened it.
    const at = state === "cleared" ? toMinute(Date.parse(alert.opened_at)) - MINUTE : LIVE;
    const visit = () => go({ mode: undefined, layer: undefined, storey: zone.storey, zone: zone.id, at });
    const interval = `${stressText(estimate.stress_low)} to ${stressText(estimate.stress_high)}`;
    const lost = alert.waiting_for.filter((name) => name !== "geometry").map(driverName);
    return html(
      "article",
      { class: `card alert ${state}` },
      html(
        "div",
        { class: "score", style: { background: estimate.colour, color: inkOn(estimate.colour) } },
        stressText(estimate.stress),
        html("small", {}, "at opening"),
      ),
      html(
        "div",
        { class: "story" },
        html(
          "div",
          { class: "controls" },
          html(
            "h3",
            {},
            button(alert.id, zoneLabel(zone), visit, { class: "link", title: "Show on the plan" }),
          ),
          html("span", { class: "muted" }, zone.storey),
          html("span", { class: `tag ${state}` }, sentence(state)),
          alert.simulated && html("span", { class: "tag" }, "Simulated"),
        ),
        html("p", {}, html("strong", {}, `${driverName(alert.driver)} adds most. `), alert.action),
        lost.length > 0 &&
          html("p", { class: "fault" }, `No data now: ${lost.join(", ")}. It stays open until that is back.`),
        html("p", { class: "muted" }, history(scene.clock, alert)),
        alert.note && html("p", {}, `Note: ${alert.note}`),
        html(
          "small",
          { class: "muted" },
          `Stress ${stressText(estimate.stress)} (${interval}) when it opened, peak ${stressText(alert.peak)}`,
          ` · rule: ${alert.rule} · ${estimate.model} · `,
          html("span", { title: scene.scale.evidence[estimate.evidence] }, `evidence: ${estimate.evidence}`),
        ),
      ),
      scene.mayManage && state !== "cleared" && actions(scene, alert),
    );
  }

  function nothing({ alerting: { tab, rules }, mayManage }) {
    if (tab === "past") return empty("No past alerts", "Alerts are kept here once they have cleared.");
    if (rules.length)
      return empty("No open alerts", "Rules judge live data only, so a zone without data raises none.");
    return empty(
      "Nothing is being watched",
      "A rule opens an alert when a zone's stress stays high.",
      mayManage && button("first", "Set up a rule", () => go({ alerts: "rules" }), { class: "primary" }),
    );
  }

  function show(scene) {
    const { page, cursor, tab } = scene.alerting;
    if (shownFor !== scene.path + tab) for (const part of [editor, outcome.element]) part.replaceChildren();
    shownFor = scene.path + tab;
    setChildren(
      cards,
      page.items.length ? page.items.map((alert) => card(scene, alert)) : nothing(scene),
      html(
        "div",
        { class: "controls" },
        Boolean(cursor) && button("page", "Newest", () => go({ before: undefined })),
        page.next && button(page.next, "Older", () => go({ before: String(page.next) })),
      ),
    );
  }

  return { element, show };
}

const history = (clock, alert) =>
  [
    `Opened ${clock.describe(alert.opened_at)}.`,
    alert.acknowledged_at && `Acknowledged ${clock.describe(alert.acknowledged_at)}.`,
    alert.cleared_at && `Cleared ${clock.describe(alert.cleared_at)}, ${ENDINGS[alert.cleared_because]}.`,
  ]
    .filter(Boolean)
    .join(" ");

// The table of kept reports.

import { send } from "../data/api.js";
import { html, setChildren } from "../dom.js";
import { saveFile } from "../data/save.js";
import { onTheHour } from "../time/clock.js";
import { fetchFile } from "./file.js";

export function createList(go) {
  const body = html("div");
  const fault = html("p", { class: "fault", role: "alert", hidden: "" });

  async function attempt(action) {
    fault.hidden = true;
    try {
      await action();
    } catch (error) {
      Object.assign(fault, { textContent: error.message, hidden: false });
    }
  }

  function row(report, { path, clock, mayManage }) {
    const { id, period } = report;
    const button = (label, action) =>
      html(
        "button",
        { "data-key": `${label} ${id}`, "aria-label": `${label} ${period}`, onclick: () => attempt(action) },
        label,
      );
    async function remove() {
      if (!confirm(`Delete the report on ${period}?`)) return;
      await send("DELETE", `${path}/reports/${id}`);
      go();
    }
    return html(
      "tr",
      null,
      html(
        "th",
        { scope: "row" },
        html("button", { class: "link", "data-key": id, onclick: () => go({ report: String(id) }) }, period),
        html(
          "small",
          { class: "muted" },
          `${report.night ? "Nightly" : "On request"} · made ${clock.describe(report.created_at)}`,
        ),
      ),
      html("td", null, report.summary, " ", report.simulated && html("span", { class: "tag" }, "simulated")),
      html(
        "td",
        { class: "actions" },
        mayManage && !report.night && button("Delete", remove),
        button("Download", async () => saveFile(await fetchFile(path, id), report.filename)),
      ),
    );
  }

  function show(scene) {
    const { reports, view } = scene;
    const turn = (label, before) =>
      html("button", { "data-key": label, onclick: () => go({ before }) }, label);
    const headings = ["Period", "In short", "File"].map((name) => html("th", { scope: "col" }, name));
    setChildren(
      body,
      reports.items.length
        ? html(
            "table",
            { class: "rows" },
            html("thead", null, html("tr", null, headings)),
            html(
              "tbody",
              null,
              reports.items.map((report) => row(report, scene)),
            ),
          )
        : html("p", { class: "muted" }, view.before ? "There are no older reports." : whyEmpty(scene)),
      (view.before || reports.next) &&
        html(
          "div",
          { class: "controls" },
          view.before && turn("Newest", undefined),
          reports.next && turn("Older", String(reports.next)),
        ),
    );
  }

  const element = html("section", { class: "card kept" }, html("h2", null, "Reports"), fault, body);
  return { element, show };
}

function whyEmpty({ building: { report_hour: hour }, mayManage }) {
  const nightly =
    hour === "off" ? "Nightly reports are off." : `One is written each day at ${onTheHour(hour)}.`;
  return `There is no report yet. ${nightly}${mayManage ? " You can also make one now, above." : ""}`;
}

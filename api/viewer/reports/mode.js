// The Reports mode: the kept reports, or one of them open for reading.

import { BRIEFLY, get } from "../data/api.js";
import { html } from "../dom.js";
import { createForms } from "./forms.js";
import { createList } from "./list.js";
import { createReader } from "./reader.js";

const PAGE = 30;

export function createMode(go) {
  const [forms, list, reader] = [createForms(go), createList(go), createReader(go)];
  const overview = html("div", { class: "sheet" }, forms.element, list.element);
  return {
    element: html("div", { class: "reports" }, overview, reader.element),
    fields: ["report", "before"],
    isPage: true,
    async load({ path, view }) {
      const cursor = /^\d{1,9}$/.test(view.before) ? { cursor: view.before } : {};
      return { reports: await get(`${path}/reports`, { ...cursor, limit: PAGE }, BRIEFLY) };
    },
    show(scene) {
      overview.hidden = Boolean(scene.view.report);
      for (const part of [forms, list, reader]) part.show(scene);
    },
  };
}

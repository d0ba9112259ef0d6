// How each column of a sensor file is read, with the controls that correct it.

import { optionsIn } from "../data/wording.js";
import { html } from "../dom.js";
import { select } from "./forms.js";
import { table } from "./parts.js";

const ROLES = [
  ["time", "Time"],
  ["date", "Date"],
  ["timezone", "Time zone"],
  ["zone", "Zone name"],
  ["sensor", "Device name"],
  ["channel", "Channel name"],
  ["value", "Value"],
  ["unit", "Unit"],
];

/** `answers` holds the user's choices: `column` by header, and `unit` by channel. */
export function columnTable({ outline, result }, doubts, answers, { channels }, onChange) {
  const byHeader = (columns) => new Map(columns?.map((column) => [column.header, column]));
  const [found, used, leftOut] = [outline, result?.columns, result?.left_out].map(byHeader);
  // A long file's channels are names in a column, which only the result has.
  const headers = [...new Set([...found.keys(), ...used.keys(), ...leftOut.keys()])];
  const roles = [["ignore", "Left out"], ...channels.map(({ name, label }) => [name, label]), ...ROLES];
  const isAsked = (option, header) =>
    doubts.some(
      (doubt) =>
        optionsIn(doubt).includes(option) &&
        [`'${header}'`, `"${header}=`].some((text) => doubt.includes(text)),
    );

  function control(kind, key, header, label, choices, chosen) {
    const name = `${label} ${header}`;
    const onchange = ({ target }) => {
      answers[kind].set(key, target.value);
      onChange();
    };
    const attributes = {
      "aria-label": name,
      "data-key": name,
      class: isAsked(kind, header) ? "asked" : "",
      onchange,
    };
    return select(attributes, choices, chosen);
  }

  function describe(header) {
    const use = used.get(header);
    const meant = found.get(header)?.guess ?? channelAskedFor(header, doubts);
    const lacksUnit = isAsked("unit", header);
    const isOpen = !use && !answers.column.get(header) && isAsked("column", header);
    const role = answers.column.get(header) || use?.role || ((!result || lacksUnit) && meant) || "ignore";
    const units = channels.find(({ name }) => name === role)?.units ?? [];
    const unitChoices = [
      [
        "",
        use?.unit && !answers.unit.get(role) ? `${use.unit} (as found)` : lacksUnit ? "Choose…" : "As found",
      ],
      ...units.map((unit) => [unit, unit]),
    ];
    const cells = [
      html("strong", {}, header),
      html("span", { class: "muted" }, found.get(header)?.samples.join(" · ")),
      control(
        "column",
        header,
        header,
        "Meaning of",
        [["", isOpen ? "Choose…" : "Decide for me"], ...roles],
        isOpen ? "" : role,
      ),
      units.length > 1
        ? control("unit", role, header, "Unit of", unitChoices, answers.unit.get(role) ?? "")
        : units[0],
      html("span", { class: "muted" }, leftOut.get(header)?.reason),
    ];
    return { cells, matters: role !== "ignore" || isOpen || answers.column.has(header) };
  }

  const rows = headers.map(describe);
  const draw = (some) =>
    table(
      ["Column", "First values", "Read as", "Unit", "Note"],
      some.map(({ cells }) => cells),
    );
  const [main, rest] = [true, false].map((wanted) => rows.filter(({ matters }) => matters === wanted));
  const folds = rest.length > 6 && !doubts.some((doubt) => doubt.includes('"HEADER='));
  if (!folds) return rows.length > 0 && draw([...main, ...rest]);
  return [
    draw(main),
    html("details", {}, html("summary", {}, `${rest.length} columns are left out`), draw(rest)),
  ];
}

const channelAskedFor = (header, doubts) =>
  doubts.find((doubt) => doubt.includes(`'${header}'`) && /--unit /.test(doubt))?.match(/--unit (\w+)=/)?.[1];

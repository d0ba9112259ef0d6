// The server names the cure for a fault as an option or a command. Here each is a control on the page.
// Replies have no codes, so this goes by their text, and tests/api/viewer/test_wording.py holds each match.

const OPTION = /--(zone|sensor|unit|column|timezone|date-order|decimal|sheet|encoding)\b/g;
const OPTIONS = {
  zone: { name: "the chosen zone", cure: "check the zone" },
  sensor: { name: "the given device name", cure: "check the device name" },
  unit: { name: "you", cure: "choose its unit" },
  column: { name: "A choice", cure: "say what the column holds" },
  timezone: { name: "the time zone", cure: "check the time zone" },
  "date-order": { name: "the date order", cure: "choose the date order" },
  decimal: { name: "the decimal mark", cure: "choose the decimal mark" },
  sheet: { name: "the sheet", cure: "choose one sheet" },
  encoding: { name: "the encoding", cure: "choose its encoding" },
};
const PHRASES = [
  [/name it with --column "HEADER=time"/, "choose the one that holds the time"],
  [/choose one with --column ".*"/, "choose which one to read"],
  [/name one with, for example, --column ".*"/, "say what its columns hold"],
  [/once you run `roomtone sensors set[^`]*`/, "once you place them under Devices"],
  [/with `roomtone links set`/, "under Links in Set up"],
  [/with --from to take/, "with an earlier date to take"],
  [/confirm it with --yes.*/, "check the files again."],
  [/use an id, GlobalId or name from `roomtone zones`/, "check its name"],
  [/see `roomtone zones`, and widen it/, "widen it"],
  [/; see `roomtone [a-z -]+`/, ""],
  [/zone or sensor column; say where.*/, "zone or sensor column; choose the zone where it was measured."],
  [/run `roomtone analyse` first/, "this runs by itself once they are"],
  [/`typical_day = true` covers them/, "a typical day, under Period, covers them"],
  [/`roomtone zones[^`]*` shows each zone's[^.]*/, "choose another place"],
];

/** The options that a message asks about, as the API's fields are named. */
export const optionsIn = (message) => [...message.matchAll(OPTION)].map(([, name]) => name.replace("-", "_"));

export function inPageWords(message) {
  const text = PHRASES.reduce((each, [phrase, words]) => each.replace(phrase, words), message);
  const cut = text.lastIndexOf("; ");
  const asked = cut < 0 ? [] : [...text.slice(cut).matchAll(OPTION)].map(([, name]) => OPTIONS[name].cure);
  const whole = asked.length ? `${text.slice(0, cut)}; ${[...new Set(asked)].join(", or ")}.` : text;
  return whole.replace(OPTION, (_, name) => OPTIONS[name].name).replaceAll("`", "");
}

/** A sensor file has more ways than one to cure a zone that is not known. */
export const inFileWords = (message) =>
  inPageWords(message).replace(
    /(There is no zone .*; )check its name/,
    "$1rename a zone to match, or read that column as device names and place those under Devices",
  );

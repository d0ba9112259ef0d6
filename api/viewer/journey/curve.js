// Stress along each route, second by second, with a slider that walks the chosen one.

import { stressAt } from "../data/shading.js";
import { html, svg } from "../dom.js";
import { stressText } from "../format.js";
import { stressAxis } from "../panel/axis.js";
import { duration, ROUTES, secondOf } from "./places.js";

const [WIDTH, HEIGHT] = [380, 176];
const [LEFT, RIGHT, TOP, BOTTOM] = [30, 368, 20, 156];
const TICKS_S = [5, 10, 15, 30, 60, 120, 300, 600, 1800];

const y = (stress) => BOTTOM - (stress / 100) * (BOTTOM - TOP);

export function journeyCurve({ journey, route: chosen, scale, storey }, { walker, go }) {
  const longest = Math.max(1, ...journey.routes.map(({ seconds }) => seconds.stress.length - 1));
  const x = (second) => LEFT + (second / longest) * (RIGHT - LEFT);
  const trace = (values) => values.map((stress, second) => `${x(second).toFixed(1)} ${y(stress).toFixed(1)}`);
  const tick = TICKS_S.find((step) => longest / step <= 6) ?? longest;
  const { seconds, path, transitions } = chosen;
  const [low, high] = [seconds.low, seconds.high].map((levels) => levels.map(stressAt));
  const now = secondOf(walker, chosen);
  const place = path.find(({ zone }) => zone.id === seconds.zone_id[now])?.zone.name;
  const reading = `${duration(now)}, ${place}: ${stressText(seconds.stress[now])} (${stressText(low[now])} to ${stressText(high[now])})`;

  function walkTo({ target }) {
    walker.second = target.valueAsNumber;
    const reached = seconds.storey[walker.second];
    go(reached === storey.name ? {} : { storey: reached, zone: undefined });
  }

  return html(
    "figure",
    { class: "curve" },
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Stress along each route, over time" },
      stressAxis(scale, y, LEFT, RIGHT),
      Array.from({ length: Math.floor(longest / tick) + 1 }, (_, index) =>
        svg("text", { x: x(index * tick), y: BOTTOM + 15 }, duration(index * tick)),
      ),
      svg("path", { class: "interval", d: `M${[...trace(high), ...trace(low).reverse()].join("L")}Z` }),
      transitions.map(({ second }, index) => [
        svg("path", { class: "abrupt", d: `M${x(second)} ${TOP - 4}V${BOTTOM}` }),
        svg("text", { class: "number", x: x(second), y: TOP - 8 }, index + 1),
      ]),
      [...journey.routes.filter((route) => route !== chosen), chosen].map((route) =>
        svg("path", {
          class: `route ${route.route} ${route === chosen ? "chosen-route" : ""}`,
          d: `M${trace(route.seconds.stress).join("L")}`,
        }),
      ),
      svg("path", { class: "cursor", d: `M${x(now)} ${TOP}V${BOTTOM}` }),
    ),
    html("input", {
      type: "range",
      min: 0,
      max: seconds.stress.length - 1,
      value: now,
      "aria-label": `Walk the ${ROUTES[chosen.route].toLowerCase()} route`,
      "aria-valuetext": reading,
      oninput: walkTo,
    }),
    html("figcaption", { class: "note" }, reading),
  );
}

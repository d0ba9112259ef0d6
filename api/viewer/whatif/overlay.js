// The scenario's changes, drawn on the plan.

import { svg } from "../dom.js";
import { ringsOf } from "../plan/shapes.js";
import { findZone, pairsOf, pointsOf, zonesOf } from "./scenario.js";
import { isDrawnHere, linksOnStorey, zoneFeatures } from "./tools.js";

/** A line on a white casing, so that it shows on any colour. */
export const cased = (name, d) => [svg("path", { class: "casing", d }), svg("path", { class: name, d })];

export const pin = ([x, y], text, name = "") =>
  svg(
    "g",
    { class: `pin ${name}`, transform: `translate(${x} ${y})` },
    svg("circle", { r: 10 }),
    svg("text", {}, text),
  );

export function drawChanges(scene, { scenario, open, sketch }, project) {
  const features = new Map(zoneFeatures(scene).map((feature) => [feature.id, feature]));
  const links = linksOnStorey(scene);
  const through = (points) => `M${points.map(project).join("L")}`;
  const shapesOf = (zones) => zones.map((zone) => features.get(zone?.id)).filter(Boolean);
  const outline = (shapes) => shapes.map((shape) => `${through(ringsOf(shape.geometry)[0])}Z`).join("");
  const middleOf = (shape) => project(shape.properties.label_at.slice(0, 2));
  const dot = (point) => svg("circle", { class: "spot", r: 5, transform: `translate(${project(point)})` });

  function drawShape(change) {
    const points = pointsOf(change);
    if (change.line) return cased(`built ${change.glazed ? "window" : change.kind}`, through(points));
    const [[left, low], [right, high] = []] = points;
    const corners = points.length === 2 ? [points[0], [right, low], points[1], [left, high]] : points;
    return cased("built skylight", `${through(corners)}Z`);
  }

  function drawPair(change, pair) {
    const zones = pair.map((key) => findZone(scene, key));
    if (change.between) return cased("joined-zones", outline(shapesOf(zones)));
    const ends = zones.map((zone) => zone?.id ?? null);
    return links
      .filter(({ source, target }) => ends.includes(source) && ends.includes(target))
      .filter(({ kind }) => kind === (change.link_kind ?? kind))
      .map(({ at }) => pin(project(at), change.kind === "close" ? "×" : "↷", "barred"));
  }

  function draw(change, index) {
    if (pointsOf(change).length) return isDrawnHere(scene, change) && drawShape(change);
    const isChosen = change.zones || change.types || change.storeys;
    const shapes = isChosen ? shapesOf(zonesOf(scene, change)) : [];
    const sign = { close: "×", source: "♪", divert: "↷" }[change.kind];
    const above = ([x, y]) => [x, y - 24];
    return [
      pairsOf(change).map((pair) => drawPair(change, pair)),
      index === open ? cased("picked", outline(shapes)) : svg("path", { class: "aimed", d: outline(shapes) }),
      sign && shapes.map((shape) => pin(above(middleOf(shape)), sign, "barred")),
    ];
  }

  return svg(
    "g",
    { class: "drawn", "aria-hidden": true },
    scenario.change.map(draw),
    sketch?.tool === "link" && links.map(({ at }) => dot(at)),
    sketch?.picks.filter(({ storey }) => storey === scene.storey.name).map(({ point }) => dot(point)),
  );
}

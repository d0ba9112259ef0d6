// The storeys stacked in 3D, in the colours of the chosen layer, in place of the plan.

import { BRIEFLY, get, pathOfStorey } from "../data/api.js";
import { shadeByLayer } from "../data/shading.js";
import { toUtcText } from "../time/clock.js";
import { readFloors } from "./floors.js";
import { createStack } from "./stack.js";

export function createMode(go) {
  const stack = createStack((zone) => go({ zone }));
  let model, modelled;

  async function load({ path, building, storeys, layer, instant }) {
    const used = storeys.filter(({ zones }) => zones);
    const ofEach = (what, parameters, maxAge) =>
      Promise.all(
        used.map((storey) =>
          get(`${pathOfStorey(path, storey)}/${what}`, parameters, maxAge, building.geometry),
        ),
      );
    if (modelled !== building.geometry) model = readFloors(used, await ofEach("plan", {}, Infinity));
    modelled = building.geometry;
    if (!layer) return {};
    const layers = await ofEach(
      `layers/${layer.name}`,
      layer.timed ? { at: toUtcText(instant) } : {},
      BRIEFLY,
    );
    // Every storey takes the chosen one's scale, which is the legend's.
    return { stacked: shadeByLayer({ ...layer, zones: layers.flatMap(({ zones }) => zones) }).marks };
  }

  function show({ stacked, layer, shading, scale, zone, storey }) {
    stack.show(model, {
      // Live values are withdrawn from the shading when the server stops answering.
      marks: layer ? stacked : shading.marks,
      absent: shading.absent,
      noData: scale.no_data_colour,
      chosen: zone?.id,
      storey: storey.name,
    });
  }

  return { cover: stack.element, fields: [], load, show };
}

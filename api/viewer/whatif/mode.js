// What if: a scenario is edited here, follows into the URL once the user pauses, and is run from there.

import { BRIEFLY, get, getAll, pathOfStorey, send } from "../data/api.js";
import { takesZones, toggleZone } from "./card.js";
import { loadCompared } from "./compare.js";
import { drawChanges } from "./overlay.js";
import { createPanel, TABS } from "./panel.js";
import { createRunner } from "./runner.js";
import { emptyScenario, readScenario, scenarioText, zonesOf } from "./scenario.js";
import { describeResult, shadeResult, SIDES } from "./shading.js";
import { addPick } from "./tools.js";

const PAUSE_MS = 350;

export function createMode(go) {
  const state = { scenario: emptyScenario(), open: undefined, sketch: undefined, isUnreadable: false };
  const runner = createRunner(go);
  const work = { state, runner, go, edit, act, add, start, isEditing: () => Boolean(pause) };
  const panel = createPanel(work, redraw);
  let shown, shaded, text, pause, pxPerMetre;

  function redraw() {
    if (panel.element.isConnected) panel.show(shown);
  }

  /** Changes what the user is doing, which the plan shows too. */
  function act(news) {
    Object.assign(state, news);
    redraw();
    go();
  }

  function commit(view) {
    clearTimeout(pause);
    pause = undefined;
    text = scenarioText(state.scenario);
    go({ scenario: text, ...view });
  }

  function edit(change) {
    change(state.scenario);
    state.isUnreadable = false;
    clearTimeout(pause);
    pause = setTimeout(commit, PAUSE_MS);
    redraw();
  }

  function add(change) {
    edit((scenario) => scenario.change.push(change));
    act({ open: state.scenario.change.length - 1, sketch: undefined });
    panel.element.querySelector(".open :is(input, select)")?.focus();
  }

  function adopt(given) {
    const scenario = readScenario(given);
    const open = scenario?.change.length === 1 ? 0 : undefined;
    Object.assign(state, {
      scenario: scenario ?? emptyScenario(),
      isUnreadable: !scenario,
      open,
      sketch: undefined,
    });
  }

  function start(scenario) {
    adopt(JSON.stringify(scenario));
    const storeys = state.scenario.change
      .flatMap((change) => zonesOf(shown, change))
      .map(({ storey }) => storey);
    const toItsStorey = storeys.length > 0 &&
      !storeys.includes(shown.storey.name) && { storey: storeys[0], zone: undefined };
    commit({ tab: undefined, side: undefined, compare: undefined, ...toItsStorey });
  }

  /** Another building starts afresh, and coming back from another mode finds the scenario as it was left. */
  function wantedText({ view, building }) {
    if (shown && shown.building.id !== building.id) return view.scenario === text ? undefined : view.scenario;
    return panel.element.isConnected ? view.scenario : (view.scenario ?? text);
  }

  function run({ path, building }, scenario) {
    const request = { ...scenario, name: undefined };
    const key = JSON.stringify([path, building.geometry, building.model, scenarioText(request)]);
    runner.want(key, async (options) => ({
      ...(await send("POST", `${path}/whatif?cells=true`, request, options)),
      path,
      hasChanges: request.change.length > 0,
    }));
  }

  async function load(scene) {
    const { path, building, storey } = scene;
    const view = { ...scene.view, layer: undefined, scenario: wantedText(scene) };
    const scenario = readScenario(view.scenario) ?? emptyScenario();
    run(scene, scenario);
    const tab = Object.hasOwn(TABS, view.tab) ? view.tab : "changes";
    const untilGeometryChanges = [{}, Infinity, building.geometry];
    const [links, { colours: diverging }, saved] = await Promise.all([
      getAll(`${path}/links`, ...untilGeometryChanges),
      get(`${pathOfStorey(path, storey)}/layers/geometry`, ...untilGeometryChanges),
      tab === "saved" || view.compare ? getAll(`${path}/scenarios`, {}, BRIEFLY) : [],
    ]);
    const compared = await loadCompared(scene, saved);
    const result = runner.result?.path === path ? runner.result : undefined;
    // After a refusal, the last outcome would pass for this scenario's.
    const hasOutcome = Boolean(
      result?.hasChanges && scenario.change.length && ["done", "running"].includes(runner.state),
    );
    const side = !hasOutcome ? "before" : Object.hasOwn(SIDES, view.side) ? view.side : "difference";
    const basis = [result, side, storey.name];
    if (!shaded?.basis.every((part, index) => part === basis[index])) {
      shaded = { basis, shading: shadeResult(result, side, { ...scene, diverging }) };
    }
    const own = { tab, links, diverging, saved, compared, result, hasOutcome, side };
    return { ...own, view, shading: shaded.shading, layer: undefined, nearest: null };
  }

  function show(scene) {
    shown = scene;
    if (scene.isNewest && !pause && scene.view.scenario !== text) adopt((text = scene.view.scenario));
    if (scene.tab !== "changes") state.sketch = undefined;
    panel.show(scene);
  }

  function pick(picked, scene) {
    const open = scene.tab === "changes" && state.scenario.change[state.open];
    if (state.sketch) {
      const { change, sketch } = addPick(state.sketch, picked, scene, pxPerMetre);
      if (change) add(change);
      else act({ sketch });
    } else if (picked.zone && open && takesZones(open)) {
      edit(() => Object.assign(open, toggleZone(scene, open, String(picked.zone))));
      go();
    } else go({ zone: picked.zone });
  }

  function overlay(scene, project) {
    pxPerMetre = project([1, 0])[0] - project([0, 0])[0];
    // The plan is drawn before `show` has taken up a scenario from the URL.
    const isNew = !pause && scene.view.scenario !== text;
    const drawn = isNew ? { scenario: readScenario(scene.view.scenario) ?? emptyScenario() } : state;
    return drawChanges(scene, drawn, project);
  }

  addEventListener("keydown", ({ key }) => key === "Escape" && state.sketch && act({ sketch: undefined }));

  return {
    element: panel.element,
    fields: ["scenario", "side", "tab", "compare"],
    hidesTime: true,
    load,
    show,
    pick,
    overlay,
    legend: (scene) => describeResult(scene.result, scene.side, scene),
  };
}

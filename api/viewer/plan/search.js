// Finds a zone anywhere in the building, by any words of its name, type, storey, groups or GlobalId.

import { byId, html, setChildren } from "../dom.js";
import { zoneLabel } from "../format.js";

const MOST_LISTED = 8;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Best first: the very name, then names that start with the text, then names that hold it. */
function findZones(zones, text) {
  const sought = folded(text).trim();
  const words = sought.split(/\s+/);
  function closeness(zone) {
    const names = [zone.name, zone.long_name ?? "", zoneLabel(zone)].map(folded);
    if (names.includes(sought) || zone.global_id === text.trim()) return 4;
    if (names.some((name) => name.startsWith(sought))) return 3;
    const holds = (parts) => words.every((word) => parts.some((part) => part.includes(word)));
    return holds(names)
      ? 2
      : Number(holds([...names, ...[zone.type, zone.storey, ...zone.groups].map(folded)]));
  }
  return zones
    .map((zone) => [closeness(zone), zone])
    .filter(([score]) => sought && score)
    .sort(([one], [other]) => other - one)
    .map(([, zone]) => zone);
}

/** `onFound` gets the chosen zone's id. */
export function createSearch(onFound) {
  const [box, popup] = [byId("search"), byId("found")];
  const [list, count] = popup.children;
  let zones = [];
  let listed = [];
  let active = 0;

  function choose({ id }) {
    box.value = "";
    offer();
    onFound(id);
  }

  function offer(place = 0) {
    const found = findZones(zones, box.value);
    listed = found.slice(0, MOST_LISTED);
    active = (place + listed.length) % listed.length;
    popup.hidden = !box.value.trim() || document.activeElement !== box;
    list.hidden = !listed.length;
    box.ariaExpanded = !popup.hidden && !list.hidden;
    box.setAttribute(
      "aria-activedescendant",
      box.ariaExpanded === "true" ? `found-${listed[active].id}` : "",
    );
    const more = found.length - listed.length;
    count.textContent = !found.length ? "No zone matches." : more ? `${more} more; keep typing.` : "";
    setChildren(
      list,
      listed.map((zone, index) =>
        html(
          "li",
          {
            id: `found-${zone.id}`,
            role: "option",
            "aria-selected": index === active,
            onclick: () => choose(zone),
          },
          html("strong", {}, zoneLabel(zone)),
          html("small", {}, `${zone.storey} · ${zone.type}`),
        ),
      ),
    );
  }

  const keys = {
    ArrowDown: () => offer(active + 1),
    ArrowUp: () => offer(active - 1),
    Enter: () => listed.length && choose(listed[active]),
    Escape() {
      box.value = "";
      offer();
    },
  };
  box.onkeydown = (event) => {
    if (!keys[event.key] || event.isComposing || !box.value) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  };
  box.oninput = box.onfocus = box.onblur = () => offer();
  // The box keeps the focus, or the list would close before the click lands.
  popup.onmousedown = (event) => event.preventDefault();
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, select") || !box.offsetParent) return;
    event.preventDefault();
    box.focus();
  });

  return (scene) => (zones = scene.zones);
}

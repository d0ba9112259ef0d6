// Making and revoking the keys that other platforms and devices use.

import { get, getAll, send } from "../data/api.js";
import { byId, html, setChildren } from "../dom.js";
import { button, confirming, createStatus, field, form, select, submit } from "./forms.js";
import { card, createSlot, note, row, table } from "./parts.js";

const SCOPES = {
  read: "Read: view and embed",
  ingest: "Ingest: send readings",
  manage: "Manage: everything",
};

export function createKeys(go) {
  const [maker, listing] = [createSlot(), createSlot()];
  const [making, revoking] = [createStatus(), createStatus()];
  const secret = html("div", { class: "setup-stack" });
  byId("sign-out").addEventListener("click", () => setChildren(secret));

  const make = (building) => (fields) =>
    making.run("Making the key…", async () => {
      const made = await send("POST", "keys", { ...fields, building: Number(fields.building) || null });
      maker.element.firstChild.reset();
      setChildren(
        secret,
        showOnce(made, building, () => setChildren(secret)),
      );
      secret.querySelector("input").select();
      go();
    });

  const revoke = ({ name }) =>
    revoking.run("Revoking…", async () => {
      await send("DELETE", `keys/${encodeURIComponent(name)}`);
      setChildren(secret);
      go();
      return `${name} is revoked.`;
    });

  return {
    element: html(
      "div",
      { class: "setup-stack" },
      card("Make a key", maker.element, making.element, secret),
      card("Keys", revoking.element, listing.element),
    ),
    async load() {
      const [keys, rights] = await Promise.all([getAll("keys"), get("key", {}, Infinity)]);
      return { keys, rights };
    },
    show({ keys, rights, building, clock }) {
      const reach = [
        [building.id, building.name],
        ...(rights.building_id === null ? [["", "Every building"]] : []),
      ];
      maker.show(reach, () =>
        form(
          make(building),
          html(
            "div",
            { class: "setup-fields" },
            field(
              "Key name",
              html("input", { name: "name", required: "", autocomplete: "off" }),
              "Who or what will use it.",
            ),
            field("Scope", select({ name: "scope" }, Object.entries(SCOPES))),
            field("Opens", select({ name: "building" }, reach)),
          ),
          row(submit("Make key")),
        ),
      );
      listing.show(keys, () => listKeys(keys, clock, revoke));
    },
  };
}

function showOnce({ key, name, scope }, building, onDone) {
  const base = new URL(".", location.href).href;
  const link = `${base}?building=${building.id}#key=${key}`;
  const uses = {
    read: [copyable("Link to share or embed", link, "Whoever has it can see all that the key opens.")],
    ingest: [
      copyable(
        "Address for line protocol",
        `${base}api/v2/write?bucket=${building.id}`,
        "Give the key as the token.",
      ),
    ],
    manage: [copyable("Sign-in link", link)],
  };
  return html(
    "div",
    { class: "setup-doubt" },
    html("strong", {}, `Copy the key for ${name} now. It is never shown again.`),
    copyable("New key", key),
    uses[scope],
    row(button("Done", onDone)),
  );
}

function copyable(label, value, hint) {
  const input = html("input", { value, readonly: "", onfocus: () => input.select() });
  const element = field(label, input, hint);
  // Only secure pages have a clipboard. Elsewhere the selected text is copied by hand.
  const copy = ({ target }) =>
    navigator.clipboard.writeText(value).then(
      () => (target.textContent = "Copied"),
      () => input.select(),
    );
  element.classList.add("setup-copy");
  if (navigator.clipboard) input.after(button("Copy", copy, { "aria-label": `Copy: ${label}` }));
  return element;
}

function listKeys(keys, clock, revoke) {
  if (!keys.length)
    return note("There are none yet. The link that the server prints works only until it stops.");
  return table(
    ["Name", "Scope", "Opens", "Made", "End"],
    keys
      .toReversed()
      .map((key) => [
        key.name,
        key.scope,
        key.building ?? "Every building",
        clock.describe(key.created_at),
        key.revoked_at
          ? note(`Revoked ${clock.describe(key.revoked_at)}`)
          : confirming("Revoke", "End it now", () => revoke(key), `Revoke ${key.name}`),
      ]),
  );
}

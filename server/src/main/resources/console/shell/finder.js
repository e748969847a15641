import { records } from "../server/client.js";
import { fullName } from "../text/quoting.js";
import { matching } from "../text/search.js";
import { html, update } from "../view/dom.js";
import { failureNote, input, named } from "../view/parts.js";
import { openDialog } from "./dialog.js";
import { address, PAGES, tableAddress } from "./links.js";

/** @typedef {{name: string, kind: string, address: string}} Place */

const MOST_SHOWN = 12;

/** Goes to a table or a page by a part of its name. */
export function openFinder() {
  /** @type {Place[]} */
  let places = PAGES.map(({ path, title }) => ({ name: title, kind: "page", address: address(path) }));
  /** @type {Place[]} */
  let shown = [];
  let chosen = 0;
  const list = html("ul", { id: "places", class: "options", role: "listbox", "aria-label": "Tables and pages" });
  const text = input({
    role: "combobox",
    "aria-label": "Find a table or a page",
    placeholder: "Find a table or a page",
    "aria-controls": "places",
    "aria-expanded": "true",
  });
  const dialog = openDialog("Find", text, list);

  /** @param {Place | undefined} place */
  function go(place) {
    if (!place) return;
    dialog.close();
    location.hash = place.address;
  }

  /** @param {number} index */
  function show(index) {
    shown = matching(places, text.value).slice(0, MOST_SHOWN);
    chosen = (index + shown.length) % shown.length || 0;
    text.setAttribute("aria-activedescendant", `place-${chosen}`);
    const options = shown.map((place, at) =>
      html(
        "li",
        { id: `place-${at}`, role: "option", "aria-selected": String(at === chosen), on: { click: () => go(place) } },
        named(place.name),
        html("small", "", place.kind),
      ),
    );
    update(list, options.length > 0 ? options : html("li", "muted", "Nothing has that name."));
  }

  text.addEventListener("input", () => show(0));
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter") go(shown[chosen]);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") show(chosen + (event.key === "ArrowUp" ? -1 : 1));
    else return;
    event.preventDefault();
  });
  show(0);
  records("SELECT schema_name, table_name FROM sys.tables ORDER BY ALL").then(
    (/** @type {import("../text/quoting.js").TableName[]} */ tables) => {
      places = [
        ...places,
        ...tables.map((table) => ({ name: fullName(table), kind: "table", address: tableAddress(table) })),
      ];
      show(chosen);
    },
    (error) => list.after(failureNote(error)),
  );
}

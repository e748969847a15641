import { html } from "../view/dom.js";
import { button } from "../view/parts.js";
import { openDialog } from "./dialog.js";
import { openFinder } from "./finder.js";
import { address, PAGES } from "./links.js";

const SECOND_KEY_MILLIS = 1500;

/** @type {[string, string][]} */
const KEYS = [
  ["/", "Find a table or a page; also Ctrl K"],
  ...PAGES.map(({ key, title }) => /** @type {[string, string]} */ ([`g ${key}`, title])),
  ["↑ ↓", "Move through a list or a result"],
  ["← →", "Read a chart's points"],
  ["Ctrl Enter", "Run the query, or what is selected of it"],
  ["Ctrl Space", "Complete a name"],
  ["?", "Show these keys"],
];

export function showKeys() {
  const lines = KEYS.map(([keys, does]) => [
    html(
      "dt",
      "",
      keys.split(" ").map((key) => html("kbd", "", key)),
    ),
    html("dd", "", does),
  ]);
  const dialog = openDialog(
    "Keyboard shortcuts",
    html("h2", "", "Keyboard shortcuts"),
    html("dl", "keys", lines),
    button("Close", () => dialog.close()),
  );
}

export function listenForKeys() {
  let goUntil = 0;
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (
      event.defaultPrevented ||
      event.altKey ||
      document.querySelector("dialog[open]") ||
      !(target instanceof Element)
    )
      return;
    const modified = event.ctrlKey || event.metaKey;
    if (modified ? key !== "k" : target.matches("input, textarea, select")) return;
    const page = event.timeStamp < goUntil && PAGES.find((each) => each.key === key);
    goUntil = key === "g" ? event.timeStamp + SECOND_KEY_MILLIS : 0;
    if (modified || key === "/") openFinder();
    else if (page) location.hash = address(page.path);
    else if (key === "?") showKeys();
    else if (!moveInListing(target, key)) return;
    event.preventDefault();
  });
}

/**
 * @param {Element} from
 * @param {string} key
 * @returns {boolean} whether the focus moved
 */
function moveInListing(from, key) {
  const row = from.closest(".listing tr");
  const next =
    key === "ArrowDown" ? row?.nextElementSibling : key === "ArrowUp" ? row?.previousElementSibling : undefined;
  const link = next?.querySelector("a");
  link?.focus();
  return Boolean(link);
}

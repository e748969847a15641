import { showJobs } from "../pages/jobs/page.js";
import { showLineage } from "../pages/lineage/page.js";
import { showOverview } from "../pages/overview/page.js";
import { showQuery } from "../pages/query/page.js";
import { showNewSource } from "../pages/source/page.js";
import { showTable } from "../pages/table/page.js";
import { html } from "../view/dom.js";
import { empty } from "../view/parts.js";
import { address, addressParts, PAGES } from "./links.js";

/**
 * @typedef {object} Visit
 * @property {HTMLElement} main is empty, and the page's to fill
 * @property {AbortSignal} signal ends all that the page began
 * @property {string[]} parts of the address, after the page's own
 * @property {import("../server/identity.js").Identity} identity
 */

/** @type {Map<string, (visit: Visit) => void>} */
const SHOWS = new Map([
  ["", showOverview],
  ["table", showTable],
  ["query", showQuery],
  ["lineage", showLineage],
  ["jobs", showJobs],
  ["new-source", showNewSource],
]);

/**
 * Shows the page that the address names, now and whenever it changes.
 * @param {HTMLElement} main
 * @param {Visit["identity"]} identity
 * @param {(path: string | undefined) => void} entered
 */
export function route(main, identity, entered) {
  let visit = new AbortController();

  function enter() {
    visit.abort();
    visit = new AbortController();
    const [path, ...parts] = addressParts() ?? [];
    document.title = `${PAGES.find((page) => page.path === path)?.title ?? parts.slice(0, 2).join(".")} · Streamhouse`;
    entered(path);
    main.replaceChildren();
    scrollTo(0, 0);
    const show = path === undefined ? undefined : SHOWS.get(path);
    if (show) show({ main, signal: visit.signal, parts, identity });
    else main.append(empty("There is no such page. ", html("a", { href: address() }, "Go to the overview.")));
  }

  addEventListener("hashchange", () => {
    main.focus({ preventScroll: true });
    enter();
  });
  enter();
}

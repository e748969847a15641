import { records } from "../../server/client.js";
import { poll } from "../../server/poll.js";
import { address, tableAddress } from "../../shell/links.js";
import { counted } from "../../text/figures.js";
import { literal } from "../../text/quoting.js";
import { html, update } from "../../view/dom.js";
import { card, empty, failureNote, input, listing, named, reportTo } from "../../view/parts.js";
import { drawing } from "./drawing.js";
import { arrange, boxesOf, FOLDED, folded, related } from "./graph.js";

/** @import {Box} from "./graph.js" */
/** @typedef {{to_column: string, origins: string[]}} Origin */

const PAUSE_MILLIS = 15_000;
const MOST_BOXES = 300;

/** @param {import("../../shell/router.js").Visit} visit */
export function showLineage({ main, signal, parts: [asked] }) {
  const report = html("div");
  const filter = input({ type: "search", placeholder: "Filter by name", "aria-label": "Filter the graph" });
  const graph = html("div", "live", empty("Loading…"));
  const details = html("div", { "aria-live": "polite" });
  const hint = html("p", "muted", "Choose a box to see its path, and where its columns come from.");
  main.append(
    html("header", "heading", html("h1", "", "Lineage"), hint),
    report,
    card("Graph", filter, graph),
    details,
  );

  /** @type {Box[]} */
  let boxes = [];
  /** @type {Box | undefined} */
  let chosen;

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const near = related(boxes.filter((box) => box.name.toLowerCase().includes(wanted)));
    const all = folded(
      boxes.filter((box) => near.has(box)),
      chosen,
    );
    const shown = all.filter((box, index) => index < MOST_BOXES || box === chosen);
    arrange(shown);
    const nothing =
      boxes.length === 0
        ? "Nothing derives from anything yet. Sources, views, streams, sinks and reflexes appear here."
        : "Nothing has that name.";
    update(
      graph,
      shown.length === 0 ? empty(nothing) : drawing(shown, chosen, choose),
      all.length > shown.length &&
        html(
          "footer",
          "muted",
          `Filter by name to see the other ${counted(all.length - shown.length, "box", "boxes")}.`,
        ),
    );
  }

  /** @param {Box | undefined} box */
  async function choose(box) {
    if (box?.kind === FOLDED) return filter.focus();
    const id = box?.id === chosen?.id ? undefined : box?.id;
    chosen = boxes.find((each) => each.id === id);
    history.replaceState(null, "", chosen ? address("lineage", chosen.name) : address("lineage"));
    draw();
    const shown = chosen && (await describe(chosen, signal).catch(failureNote));
    if (chosen?.id === id) update(details, shown);
  }

  async function round() {
    const first = boxes.length === 0;
    boxes = boxesOf(
      await records(
        "SELECT from_kind, from_name, to_kind, to_name, via FROM sys.lineage WHERE from_column IS NULL AND to_column IS NULL",
        signal,
      ),
    );
    chosen = boxes.find((box) => box.id === chosen?.id);
    if (first && asked) await choose(boxes.find((box) => box.name === asked));
    else draw();
  }

  filter.addEventListener("input", draw);
  poll(signal, PAUSE_MILLIS, round, reportTo(report));
}

/**
 * @param {Box} box
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLElement>}
 */
async function describe({ kind, name, inputs, outputs }, signal) {
  /** @type {[Origin[], import("../../text/quoting.js").TableName[]]} */
  const [origins, [table]] = await Promise.all([
    records(
      `SELECT to_column, list(from_name || '.' || from_column ORDER BY from_name, from_column) AS origins FROM sys.lineage
      WHERE to_kind = ${literal(kind)} AND to_name = ${literal(name)} AND to_column IS NOT NULL GROUP BY ALL ORDER BY ALL`,
      signal,
    ),
    records(
      `SELECT schema_name, table_name FROM sys.tables WHERE schema_name || '.' || table_name = ${literal(name)}`,
      signal,
    ),
  ]);
  /** @type {import("../../view/parts.js").Field<Origin>[]} */
  const fields = [
    ["Column", (origin) => named(origin.to_column)],
    ["Comes from", (origin) => html("span", "wraps", origin.origins.join(", ")), "wide"],
  ];
  const aside = [
    `${kind} · reads ${inputs.size}, feeds ${outputs.size}`,
    table && html("a", { class: "button small", href: tableAddress(table) }, "Open the table"),
  ];
  return card(name, aside, listing(origins, fields, "It has no columns of its own."));
}

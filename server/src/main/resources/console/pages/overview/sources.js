import { statementButton, tableLink } from "../../shell/links.js";
import { bytes, compact, counted, whole } from "../../text/figures.js";
import { sqlName } from "../../text/quoting.js";
import { html } from "../../view/dom.js";
import { badge, card, listing, meter, named } from "../../view/parts.js";

/** @import {Source, Table} from "./data.js" */

const MOST_COPIES = 6;

/**
 * @param {Source[]} sources
 * @param {Table[]} tables
 * @returns {HTMLElement | false}
 */
export function sourcesCard(sources, tables) {
  /** @type {import("../../view/parts.js").Field<Source>[]} */
  const fields = [
    ["Source", (source) => html("strong", "name", named(source.name))],
    ["State", (source) => badge(source.state)],
    ["From", (source) => named(source.url), "muted wide optional"],
    ["Tables", (source) => whole(tables.filter((table) => table.source_name === source.name).length), "number"],
    ["Retained log", retained, "number"],
    [
      "",
      (source) => source.kind !== "kafka" && statementButton("Verify", `VERIFY ${sqlName(source.name)}`),
      "number optional",
    ],
  ];
  return (
    sources.length > 0 &&
    card(
      "Sources",
      "",
      listing(sources, fields, "", (source) => source.name),
    )
  );
}

/**
 * @param {Source} source
 * @returns {HTMLElement}
 */
function retained({ name, retained_log_bytes: held, max_retained_log_bytes: cap }) {
  if (held === null) return html("span", "muted", "–");
  const share = held / cap;
  const gauge = meter(
    `Log that ${name} retains, of its cap`,
    share,
    share > 0.8 ? "bad" : share > 0.5 ? "warn" : "good",
  );
  return html("span", "lag", gauge, html("span", "figure", bytes(held)), html("span", "muted sla", `of ${bytes(cap)}`));
}

/**
 * @param {Table} table
 * @returns {HTMLElement}
 */
export function copyProgress({ copied_rows: copied, estimated_rows: estimate }) {
  if (copied === null) return html("span", "muted", "Waiting for its turn");
  // The source's estimate may be missing, or out of date.
  if (estimate === null || estimate < Math.max(1, copied)) return html("span", "", `${counted(copied, "row")} so far`);
  return html(
    "span",
    "progress",
    meter("Copied", copied / estimate, "busy"),
    `${whole(copied)} of about ${compact(estimate)} rows`,
  );
}

/**
 * @param {Table[]} tables
 * @returns {HTMLElement | false}
 */
export function copiesCard(tables) {
  const copying = tables
    .filter((table) => table.state === "copying")
    .sort((one, other) => (other.copied_rows ?? -1) - (one.copied_rows ?? -1));
  const lines = copying.slice(0, MOST_COPIES).map((table) => html("li", "line", tableLink(table), copyProgress(table)));
  return (
    copying.length > 0 && card("Copies", `${counted(copying.length, "table")} to go`, html("ul", "concerns", lines))
  );
}

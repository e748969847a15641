import { records } from "../../server/client.js";
import { poll } from "../../server/poll.js";
import { address, tableLink } from "../../shell/links.js";
import { counted, duration, whole } from "../../text/figures.js";
import { html, update } from "../../view/dom.js";
import { badge, card, empty, listing, named, reportTo } from "../../view/parts.js";

/** @import {Field} from "../../view/parts.js" */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {string} kind
 * @property {string} state
 * @property {string | null} error
 * @property {string | null} object_name
 * @property {number} restarts
 * @property {string | null} counts in JSON
 */

/** @typedef {{schema_name: string, table_name: string, mode: string, reason: string | null, refresh_ms: number}} View */

const PAUSE_MILLIS = 3_000;
const MOST_SHOWN = 300;

/** @param {import("../../shell/router.js").Visit} visit */
export function showJobs({ main, signal, identity }) {
  const report = html("div");
  const body = html("div", "stack live", empty("Loading…"));
  main.append(report, body);

  async function round() {
    /** @type {[Job[], View[]]} */
    const [all, views] = await Promise.all([
      records("SELECT * FROM sys.jobs ORDER BY error IS NULL, kind, name", signal),
      records(
        "SELECT schema_name, view_name AS table_name, mode, reason, refresh_ms FROM sys.views ORDER BY ALL",
        signal,
      ),
    ]);
    const failing = all.filter((job) => job.error !== null).length;
    const note = identity.administrator
      ? `${counted(all.length, "job")}, ${failing || "none"} failing`
      : "Those that you own or manage";
    update(
      body,
      html("header", "heading", html("h1", "", "Jobs"), html("p", "muted", note)),
      limited(
        "Pipelines",
        all.filter((job) => job.kind !== "reflex"),
        JOB_FIELDS,
        "No job is running.",
      ),
      limited(
        "Reflexes",
        all.filter((job) => job.kind === "reflex"),
        REFLEX_FIELDS,
        "There are none. CREATE REFLEX writes a row or calls a webhook when a condition is met.",
      ),
      limited(
        "Materialized views",
        views,
        VIEW_FIELDS,
        "There are none. CREATE MATERIALIZED VIEW keeps a query's result as a table.",
      ),
    );
  }

  poll(signal, PAUSE_MILLIS, round, reportTo(report));
}

/**
 * @template Row
 * @param {string} title
 * @param {Row[]} rows
 * @param {Field<Row>[]} fields
 * @param {string} ifEmpty
 * @returns {HTMLElement}
 */
function limited(title, rows, fields, ifEmpty) {
  const count = rows.length > MOST_SHOWN ? `the first ${MOST_SHOWN} of ${whole(rows.length)}` : whole(rows.length);
  return card(title, count, listing(rows.slice(0, MOST_SHOWN), fields, ifEmpty));
}

/**
 * @param {Job} job
 * @returns {Record<string, number>}
 */
function countsOf(job) {
  return JSON.parse(job.counts ?? "{}");
}

/**
 * @param {Job} job
 * @returns {import("../../view/dom.js").Content}
 */
function title({ name, object_name, error }) {
  const link =
    object_name === null
      ? named(name)
      : html("a", { class: "name", href: address("lineage", object_name) }, named(object_name));
  return [link, error !== null && html("p", "late wraps", error)];
}

/** @type {Field<Job>[]} */
const JOB_FIELDS = [
  ["Job", title, "wide"],
  ["Kind", (job) => job.kind.replaceAll("_", " "), "muted optional"],
  ["State", (job) => badge(job.state)],
  [
    "",
    (job) =>
      Object.entries(countsOf(job))
        .map(([name, count]) => `${whole(count)} ${name.replaceAll("_", " ")}`)
        .join(" · "),
    "muted optional",
  ],
  ["Restarts", (job) => whole(job.restarts), "number"],
];

/**
 * @param {string} heading
 * @param {string} kind
 * @returns {Field<Job>}
 */
function countField(heading, kind) {
  return [heading, (job) => whole(countsOf(job)[heading.toLowerCase().replace(" ", "_")] ?? 0), kind];
}

/** @type {Field<Job>[]} */
const REFLEX_FIELDS = [
  ["Reflex", title, "wide"],
  ["State", (job) => badge(job.state)],
  ...["Fired", "Delivered"].map((heading) => countField(heading, "number")),
  ...["Suppressed", "Given up", "Failed rows"].map((heading) => countField(heading, "number optional")),
  ["Restarts", (job) => whole(job.restarts), "number optional"],
];

/** @type {Field<View>[]} */
const VIEW_FIELDS = [
  ["View", (view) => [tableLink(view), view.reason !== null && html("p", "muted wraps", view.reason)], "wide"],
  [
    "Kept",
    (view) => (view.mode === "incremental" ? "incrementally" : `recomputed every ${duration(view.refresh_ms)}`),
    "number",
  ],
];

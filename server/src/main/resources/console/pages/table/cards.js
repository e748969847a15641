import { bytes, duration, instant, whole } from "../../text/figures.js";
import { html } from "../../view/dom.js";
import { badge, card, empty, listing, named, tierLabel } from "../../view/parts.js";

/** @import {Definition, Grant, Holding, Policy, SchemaChange, TableColumn, Upkeep} from "./data.js" */
/** @import {Field} from "../../view/parts.js" */

const HIDDEN = "A policy holds for you on this table, so its figures are not shown.";

/**
 * @param {Holding[]} holdings
 * @param {Definition} definition
 * @param {number | string | null} counted the rows of all tiers as one, when the page was opened
 * @param {boolean} hidden
 * @returns {HTMLElement}
 */
export function tiersCard(holdings, { history: [history], lake: [lake] }, counted, hidden) {
  const rows = holdings.map((holding) => (holding.tier === "hot" ? { ...holding, row_count: counted } : holding));
  if (history && history.retention !== "off") {
    rows.push({
      tier: "history",
      row_count: history.lake_versions,
      bytes: history.lake_bytes,
      data_files: null,
      delete_files: null,
      changes_behind: null,
      as_of: null,
    });
  }
  /** @type {Field<Holding>[]} */
  const fields = [
    ["Tier", (row) => tierLabel(row.tier)],
    ["Rows", (row) => whole(row.row_count), "number"],
    ["Size", (row) => bytes(row.bytes), "number"],
    [
      "Files",
      (row) =>
        row.delete_files ? `${whole(row.data_files)} + ${whole(row.delete_files)} of deletes` : whole(row.data_files),
      "number optional",
    ],
    ["Changes behind", (row) => whole(row.changes_behind), "number"],
    ["As of", (row) => (row.as_of ? instant(row.as_of).slice(-8) : "–"), "number optional"],
  ];
  const kept =
    history?.kept_from && `History is kept for ${history.retention}, and begins at ${instant(history.kept_from)}. `;
  const note = html(
    "footer",
    "muted",
    html("p", "", kept, "The hot tier's rows were counted when this page opened."),
    named(lake?.warm_location ?? null),
  );
  return card(
    "Tiers",
    lake?.lake,
    listing(rows, fields, hidden ? HIDDEN : "No tier has any of it yet."),
    rows.length > 0 && note,
  );
}

/**
 * @param {Upkeep[]} upkeep
 * @param {boolean} hidden
 * @returns {HTMLElement}
 */
export function upkeepCard(upkeep, hidden) {
  /** @type {Field<Upkeep>[]} */
  const fields = [
    ["Task", (row) => row.task.replace("_", " ")],
    ["Runs", (row) => whole(row.runs), "number"],
    ["Time", (row) => duration(row.time_ms), "number"],
    ["Written", (row) => bytes(row.bytes_written), "number"],
    ["Files made", (row) => whole(row.files_written), "number optional"],
    ["Removed", (row) => whole(row.files_removed), "number optional"],
  ];
  const amplification = upkeep[0]?.write_amplification;
  return card(
    "Upkeep",
    Boolean(amplification) && `write amplification ${amplification?.toFixed(2)}×`,
    listing(upkeep, fields, hidden ? HIDDEN : "Nothing has been written to the lake yet."),
  );
}

/**
 * @param {Definition} definition
 * @returns {HTMLElement}
 */
export function columnsCard({ columns, classifications }) {
  /** @param {TableColumn} column */
  const traits = (column) => [
    column.primary_key ? badge("key", "busy") : column.not_null && badge("not null"),
    column.version && badge("version"),
    column.event_time && badge("event time"),
    column.default_value !== null && html("code", "", `default ${column.default_value}`),
    classifications
      .filter((each) => each.column_name === column.column_name)
      .map((each) => badge(each.classification + (each.inherited ? ", inherited" : ""), "warn")),
  ];
  /** @type {Field<TableColumn>[]} */
  const fields = [
    ["Column", (column) => named(column.column_name)],
    ["Type", (column) => html("code", "", column.column_type)],
    ["", (column) => html("span", "line", traits(column)), "rest"],
  ];
  return card("Columns", whole(columns.length), listing(columns, fields, "It has none until its first copy begins."));
}

/**
 * @param {SchemaChange[]} changes
 * @param {boolean} hidden
 * @returns {HTMLElement}
 */
export function changesCard(changes, hidden) {
  /** @type {Field<SchemaChange>[]} */
  const fields = [
    ["When", (change) => instant(change.changed_at), "muted"],
    ["Change", (change) => badge(change.change)],
    ["Column", (change) => named(change.column_name), "wide"],
    [
      "",
      (change) =>
        html(
          "code",
          "",
          named(
            [change.old_value, change.new_value]
              .filter((text) => text !== null)
              .map((text) => text || "no key")
              .join(" → "),
          ),
        ),
    ],
  ];
  return card(
    "Schema changes",
    "",
    listing(changes.toReversed(), fields, hidden ? HIDDEN : "Its columns have not changed."),
  );
}

/**
 * @param {Definition} definition
 * @returns {HTMLElement}
 */
export function policiesCard({ policies, grants, classifications }) {
  /** @param {Policy} mask */
  const masked = (mask) =>
    classifications
      .filter((each) => each.classification.toLowerCase() === mask.object.toLowerCase())
      .map((each) => each.column_name);
  const own = policies.filter((policy) => policy.kind !== "mask" || masked(policy).length > 0);
  /** @type {Field<Policy>[]} */
  const policyFields = [
    ["Policy", (policy) => html("span", "line", badge(policy.kind, "warn"), named(policy.name))],
    ["For", (policy) => named(policy.grantee)],
    ["On", (policy) => (policy.kind === "mask" ? named(masked(policy).join(", ")) : "rows")],
    [
      "Expression",
      (policy) =>
        policy.expression === null ? html("span", "muted", "hidden") : html("code", "", named(policy.expression)),
      "wide",
    ],
  ];
  /** @type {Field<Grant>[]} */
  const grantFields = [
    ["Grant", (grant) => grant.privileges],
    ["To", (grant) => named(grant.grantee)],
    ["On", (grant) => named(grant.object), "wide muted"],
  ];
  return card(
    "Policies",
    "",
    own.length > 0 && listing(own, policyFields, ""),
    grants.length > 0 && listing(grants, grantFields, ""),
    own.length + grants.length === 0 && empty("There is no grant, row filter or mask."),
  );
}

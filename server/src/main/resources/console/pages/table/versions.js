// One row's versions: how to ask for them, and what happened from each to the next.

import { Failure } from "../../server/failure.js";
import { literal, sqlName, sqlTable } from "../../text/quoting.js";
import { valueText } from "../../text/values.js";

/** @import {TableColumn} from "./data.js" */
/** @import {Result, Value} from "../../server/results.js" */

/**
 * @typedef {object} Happening
 * @property {"first seen" | "earlier" | "inserted" | "updated" | "deleted"} kind
 * @property {string} time
 * @property {string | null} until null while it lasts
 * @property {{name: string, before?: Value, after: Value}[]} values for an update, only those that changed
 */

export const MOST_VERSIONS = 200;

/**
 * @param {TableColumn[]} columns
 * @param {string} name of a column that history adds
 * @returns {string} as it is called in this table, which may have one of that name itself
 */
export function periodColumn(columns, name) {
  return columns.some((column) => column.column_name.toLowerCase() === name) ? periodColumn(columns, `_${name}`) : name;
}

/**
 * @param {import("../../text/quoting.js").TableName} table
 * @param {TableColumn[]} columns
 * @param {string[]} key a value for each column of the key, as a result shows it
 * @returns {string} for the latest versions, and one more if there are more
 */
export function versionsQuery(table, columns, key) {
  const conditions = columns
    .filter((column) => column.primary_key)
    .map((column, index) => `${sqlName(column.column_name)} = ${constant(column, key[index] ?? "")}`);
  return `SELECT * FROM ${sqlTable(table, "$history")} WHERE ${conditions.join(" AND ")} ORDER BY ${periodColumn(columns, "_valid_from")} DESC LIMIT ${MOST_VERSIONS + 1}`;
}

/**
 * @param {TableColumn} column
 * @param {string} text
 * @returns {string}
 */
function constant({ column_name, column_type }, text) {
  if (column_type === "BLOB") return `from_base64(${literal(text)})`;
  if (!/INT(EGER)?$/.test(column_type)) return literal(text);
  // A cast would round a fraction to another row's key.
  if (/^-?\d+$/.test(text.trim())) return text.trim();
  throw new Failure("INVALID_VALUE", `${column_name} takes a whole number`, "");
}

/**
 * @param {Pick<Result, "columns" | "rows">} versions the newest first, each ending with its period
 * @returns {Happening[]} the oldest first
 */
export function happenings({ columns, rows }) {
  const names = columns.slice(0, -2).map(({ name }) => name);
  const versions = rows
    .toReversed()
    .map((row) => ({ row, time: String(row.at(-2)), until: row.at(-1) === null ? null : String(row.at(-1)) }));
  return versions.flatMap(({ row, time, until }, index) => {
    const [previous, next] = [versions[index - 1], versions[index + 1]];
    const all = names.map((name, column) => ({ name, after: row[column] ?? null }));
    const changed = all
      .map((value, column) => ({ ...value, before: previous?.row[column] ?? null }))
      .filter(({ before, after }) => (before === null) !== (after === null) || valueText(before) !== valueText(after));
    /** @type {Happening} */
    const begun =
      previous?.until === time
        ? { kind: "updated", time, until, values: changed }
        : {
            kind: previous ? "inserted" : rows.length > MOST_VERSIONS ? "earlier" : "first seen",
            time,
            until,
            values: all,
          };
    /** @type {Happening[]} */
    const ended =
      until !== null && next?.time !== until
        ? [{ kind: "deleted", time: until, until: next?.time ?? null, values: [] }]
        : [];
    return [begun, ...ended];
  });
}

// What a table's page reads, beside what the overview does.

import { records } from "../../server/client.js";
import { fullName, isAbout, literal } from "../../text/quoting.js";

/** @import {TableName} from "../../text/quoting.js" */
/** @import {Lag, Trend} from "../../view/lag.js" */

/**
 * @typedef {object} TableColumn
 * @property {string} column_name
 * @property {string} column_type
 * @property {boolean} primary_key
 * @property {boolean | null} not_null
 * @property {string | null} default_value
 * @property {boolean | null} version
 * @property {boolean | null} event_time
 */

/**
 * @typedef {{column_name: string, classification: string, inherited: boolean}} Classification
 * @typedef {{changed_at: string, change: string, column_name: string | null, old_value: string | null, new_value: string | null}} SchemaChange
 * @typedef {{kind: string, name: string, object: string, grantee: string, expression: string | null}} Policy
 * @typedef {{grantee: string, privileges: string, object: string}} Grant
 * @typedef {{retention: string, kept_from: string | null, lake_versions: number, lake_bytes: number}} History
 * @typedef {Lag & {p99_ms: number | null, breaches: number}} Freshness
 */

/**
 * @typedef {object} Upkeep
 * @property {string} task
 * @property {number} runs
 * @property {number} bytes_written
 * @property {number} files_written
 * @property {number} files_removed
 * @property {number} time_ms
 * @property {number | null} write_amplification
 */

/**
 * @typedef {object} Holding
 * @property {string} tier
 * @property {number | string | null} row_count
 * @property {number | null} bytes
 * @property {number | null} data_files
 * @property {number | null} delete_files
 * @property {number | null} changes_behind
 * @property {string | null} as_of
 */

/**
 * @typedef {object} Definition
 * @property {TableColumn[]} columns
 * @property {Classification[]} classifications
 * @property {SchemaChange[]} changes
 * @property {Policy[]} policies
 * @property {Grant[]} grants
 * @property {History[]} history
 * @property {Upkeep[]} upkeep
 * @property {{lake: string, warm_location: string | null}[]} lake
 */

/**
 * @template Row
 * @param {string} name of a system table
 * @param {TableName} table
 * @param {AbortSignal} signal
 * @returns {Promise<Row[]>} its rows about the table
 */
export function readAbout(name, table, signal) {
  return records(`SELECT * FROM sys.${name} WHERE ${isAbout(table)}`, signal);
}

/**
 * @param {TableName & {source_name: string}} table
 * @param {string} workspace
 * @param {AbortSignal} signal
 * @returns {Promise<Definition>}
 */
export async function readDefinition(table, workspace, signal) {
  const scopes = [
    `TABLE ${fullName(table)}`,
    `SCHEMA ${table.schema_name}`,
    `SOURCE ${table.source_name}`,
    `WORKSPACE ${workspace}`,
  ];
  return {
    columns: await readAbout("columns", table, signal),
    classifications: await readAbout("classifications", table, signal),
    changes: await readAbout("schema_changes", table, signal),
    history: await readAbout("history", table, signal),
    upkeep: await readAbout("maintenance", table, signal),
    lake: await readAbout("tables", table, signal),
    policies: await records(
      `SELECT * FROM sys.policies WHERE kind = 'mask' OR object = ${literal(fullName(table))} ORDER BY ALL`,
      signal,
    ),
    grants: await records(
      `SELECT grantee, string_agg(privilege, ', ' ORDER BY privilege) AS privileges, object FROM sys.grants
      WHERE object IN (${scopes.map(literal).join(", ")}) GROUP BY ALL ORDER BY ALL`,
      signal,
    ),
  };
}

/**
 * @param {TableName} table
 * @param {Freshness[]} freshness
 * @param {boolean} hour whether of the last hour, and not of the last minutes
 * @param {AbortSignal} signal
 * @returns {Promise<Trend[]>}
 */
export async function readOwnTrends(table, freshness, hour, signal) {
  /** @type {{tier: Trend["tier"], span_ms: number, max_lag_ms: number[]}[]} */
  const rows = hour
    ? await records(
        `SELECT tier, 60000 AS span_ms, list(max_lag_ms ORDER BY minute) AS max_lag_ms FROM sys.freshness_history WHERE ${isAbout(table)} GROUP BY tier`,
        signal,
      )
    : await readAbout("freshness_recent", table, signal);
  return rows.map(({ tier, span_ms, max_lag_ms }) => {
    const sla = freshness.find((each) => each.tier === tier)?.sla_ms;
    return { tier, span_ms, shares: sla ? max_lag_ms.map((lag) => lag / sla) : [] };
  });
}

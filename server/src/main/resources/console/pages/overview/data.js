// What the overview reads.

import { records } from "../../server/client.js";
import { isAbout } from "../../text/quoting.js";

/** @import {TableName} from "../../text/quoting.js" */
/** @import {Lag, Trend} from "../../view/lag.js" */

/**
 * @typedef {object} TableState
 * @property {string} source_name
 * @property {string} state
 * @property {number | null} copied_rows
 * @property {number | null} estimated_rows
 * @property {number | null} warm_rows
 * @property {number | null} warm_bytes
 * @property {string | null} error
 * @property {Lag[] | null} lags
 * @typedef {TableName & TableState} Table
 */

/**
 * @typedef {object} Source
 * @property {string} name
 * @property {string} kind
 * @property {string} url
 * @property {string} state
 * @property {number | null} retained_log_bytes
 * @property {number} max_retained_log_bytes
 * @property {string | null} error
 */

/**
 * @typedef {{schema_name: string | null, table_name: string | null, column_name: string | null, message: string, total: number}} Notice
 * @typedef {{name: string, kind: string, object_name: string | null, error: string}} FailingJob
 * @typedef {Trend & {schema_name: string | null, table_name: string | null}} TableTrend without a name, of the worst table at each time
 */

const MOST_NOTICES = 100;

/**
 * @param {AbortSignal} signal
 * @param {string} [condition]
 * @returns {Promise<Table[]>}
 */
export function readTables(signal, condition = "true") {
  return records(
    `SELECT schema_name, table_name, source_name, state, copied_rows, estimated_rows, warm_rows, warm_bytes, error, lags
    FROM sys.tables LEFT JOIN (
      SELECT schema_name, table_name, list({'tier': tier, 'lag_ms': lag_ms, 'sla_ms': sla_ms}) AS lags FROM sys.freshness GROUP BY ALL
    ) USING (schema_name, table_name) WHERE ${condition} ORDER BY schema_name, table_name`,
    signal,
  );
}

/**
 * @param {AbortSignal} signal
 * @param {TableName[]} tables those whose own trends are wanted
 * @returns {Promise<TableTrend[]>}
 */
export function readTrends(signal, tables) {
  return records(
    `WITH recent AS (
      SELECT *, list_transform(max_lag_ms, lambda peak: round(peak / sla_ms, 6)) AS shares FROM sys.freshness_recent
    ), worst AS (
      SELECT tier, span_ms, age, max(share) AS share
      FROM (SELECT tier, span_ms, unnest(shares) AS share, unnest(range(len(shares), 0, -1)) AS age FROM recent) GROUP BY ALL
    )
    SELECT schema_name, table_name, tier, span_ms, shares FROM recent WHERE ${["false", ...tables.map(isAbout)].join(" OR ")}
    UNION ALL SELECT NULL, NULL, tier, span_ms, list(share ORDER BY age DESC) FROM worst GROUP BY tier, span_ms`,
    signal,
  );
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Source[]>} those that the user manages
 */
export function readSources(signal) {
  return records("SELECT * FROM sys.sources ORDER BY name", signal);
}

/**
 * @param {AbortSignal} signal
 * @param {string} [condition]
 * @returns {Promise<Notice[]>} the first ones, each with the number of all
 */
export function readNotices(signal, condition = "true") {
  return records(
    `SELECT *, count(*) OVER () AS total FROM sys.notices WHERE ${condition}
    ORDER BY table_name IS NOT NULL, schema_name NULLS FIRST, table_name, column_name, message LIMIT ${MOST_NOTICES}`,
    signal,
  );
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<FailingJob[]>} but for those of sources, whose errors the sources show
 */
export function readFailingJobs(signal) {
  return records(
    "SELECT name, kind, object_name, error FROM sys.jobs WHERE error IS NOT NULL AND kind <> 'ingest' ORDER BY name",
    signal,
  );
}

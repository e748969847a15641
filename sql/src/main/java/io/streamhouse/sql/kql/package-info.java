/** Translates KQL into the SQL that DuckDB runs. */
package io.streamhouse.sql.kql;

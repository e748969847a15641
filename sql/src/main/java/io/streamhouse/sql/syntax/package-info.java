/** Parses our own statements and clauses. DuckDB parses the rest. */
package io.streamhouse.sql.syntax;

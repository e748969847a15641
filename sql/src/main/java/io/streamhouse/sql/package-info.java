/** Runs queries in DuckDB over read plans. */
package io.streamhouse.sql;

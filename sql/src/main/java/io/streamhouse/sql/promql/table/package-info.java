/** Reads the series of a metrics table, with SQL that goes through the same door as any other. */
package io.streamhouse.sql.promql.table;

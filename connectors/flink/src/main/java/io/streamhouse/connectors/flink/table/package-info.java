/** What Flink's planner sees of one table: its options, its source and its sink. */
package io.streamhouse.connectors.flink.table;

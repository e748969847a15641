/** Writes Flink's rows into native tables and streams, for SQL and for DataStream jobs. */
package io.streamhouse.connectors.flink.sink;

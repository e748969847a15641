/** The bounded source: a table as of one moment, in parallel pieces. */
package io.streamhouse.connectors.flink.scan;

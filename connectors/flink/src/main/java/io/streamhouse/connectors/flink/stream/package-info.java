/** Follows a table in a streaming job: its rows, then its changes, with watermarks. */
package io.streamhouse.connectors.flink.stream;

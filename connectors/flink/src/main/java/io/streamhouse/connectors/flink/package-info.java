/** Runs a long-lived service as a Flink job. */
package io.streamhouse.connectors.flink;

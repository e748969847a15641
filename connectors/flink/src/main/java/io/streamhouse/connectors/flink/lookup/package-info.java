/** Lookup joins. */
package io.streamhouse.connectors.flink.lookup;

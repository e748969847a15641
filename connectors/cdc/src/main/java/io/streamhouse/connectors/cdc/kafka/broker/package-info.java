/** Reads and writes a topic. */
package io.streamhouse.connectors.cdc.kafka.broker;

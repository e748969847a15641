/** A Kafka topic as a source. */
package io.streamhouse.connectors.cdc.kafka;

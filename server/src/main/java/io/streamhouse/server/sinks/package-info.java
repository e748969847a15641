/** Sinks: a table's changes as Debezium's JSON in a Kafka topic, exactly once. */
package io.streamhouse.server.sinks;

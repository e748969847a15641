package io.streamhouse.connectors.cdc.kafka.message;

/** What a topic's messages are. */
public enum Format {
    JSON,
    DEBEZIUM_JSON
}

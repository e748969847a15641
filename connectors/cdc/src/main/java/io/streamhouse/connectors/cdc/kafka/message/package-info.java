/** Decodes JSON and Debezium messages, and finds their types. */
package io.streamhouse.connectors.cdc.kafka.message;

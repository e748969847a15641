package io.streamhouse.connectors.cdc.kafka.broker;

import io.streamhouse.connectors.cdc.kafka.message.Event;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A message as it came, and what it says. */
public record Message(ConsumerRecord<byte[], byte[]> raw, Event event) {}

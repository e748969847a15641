package io.streamhouse.connectors.trino;

import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.UUID;

/** Names one of Trino's transactions. */
public record Transaction(UUID id) implements ConnectorTransactionHandle {}

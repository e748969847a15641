package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import org.jspecify.annotations.Nullable;

/** A {@link Message.Change}, with the relation that describes it, or a {@link Message.Truncate}. */
record LoggedChange(Message.Begin transaction, Message.@Nullable Relation relation, Message message) {}

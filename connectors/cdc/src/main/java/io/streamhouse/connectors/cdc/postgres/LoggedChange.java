package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import org.jspecify.annotations.Nullable;

/** A {@link Message.Change}, with the relation that describes it; a {@link Message.Truncate}; or the {@link Message.Relation} of
 * a partition that is about to be written. */
record LoggedChange(Message.Begin transaction, Message.@Nullable Relation relation, Message message) {}

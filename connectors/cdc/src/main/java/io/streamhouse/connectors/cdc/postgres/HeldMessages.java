package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.capture.CopyJournal;
import io.streamhouse.connectors.cdc.capture.HeldChanges;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.log.PgOutput;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds each change with its transaction and its relation, which are written once for all the changes that share them. */
final class HeldMessages implements HeldChanges<LoggedChange> {
    private final CopyJournal journal;
    private Message.@Nullable Begin transaction;
    private Message.@Nullable Relation relation;

    HeldMessages(CopyJournal journal) {
        this.journal = journal;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A message that was held already is the same object.
    public void add(LoggedChange change) {
        if (change.transaction() != transaction) {
            transaction = change.transaction();
            journal.append(transaction.bytes());
        }
        if (change.relation() != null && change.relation() != relation) {
            relation = change.relation();
            journal.append(relation.bytes());
        }
        if (change.message() instanceof Message.Relation partition) {
            journal.append(partition.bytes());
            return;
        }
        journal.append(
                change.message() instanceof Message.Change row
                        ? row.bytes()
                        : ((Message.Truncate) change.message()).bytes());
    }

    @Override
    public void replay(Consumer<LoggedChange> receiver) {
        journal.replay(bytes -> {
            Message message = PgOutput.decode(bytes);
            if (message instanceof Message.Begin begin) {
                transaction = begin;
            } else if (message instanceof Message.Relation next && (relation == null || next.oid() == relation.oid())) {
                relation = next;
            } else {
                receiver.accept(new LoggedChange(requireNonNull(transaction), relation, message));
            }
        });
    }
}

package io.streamhouse.connectors.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.log.Spool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The changes to a table that arrive during its copy, each with its transaction and its relation. */
final class HeldChanges {
    /** Takes one change. */
    interface Receiver {
        void accept(Message.Begin transaction, Message.@Nullable Relation relation, Message change);
    }

    private final Path scratch;
    private @Nullable Spool spool;
    private Message.@Nullable Begin transaction;
    private Message.@Nullable Relation relation;

    HeldChanges(Path scratch) {
        this.scratch = scratch;
    }

    @SuppressWarnings("ReferenceEquality") // A message that was held already is the same object.
    void add(Message.Begin in, Message.@Nullable Relation describing, Message change) {
        try {
            if (spool == null) {
                spool = new Spool(scratch);
            }
            if (in != transaction) {
                spool.append(in.bytes());
                transaction = in;
            }
            if (describing != null && describing != relation) {
                spool.append(describing.bytes());
                relation = describing;
            }
            spool.append(change instanceof Message.Change row ? row.bytes() : ((Message.Truncate) change).bytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void replay(Receiver receiver) {
        if (spool == null) {
            return;
        }
        try {
            spool.replay(message -> {
                if (message instanceof Message.Begin begin) {
                    transaction = begin;
                } else if (message instanceof Message.Relation next) {
                    relation = next;
                } else {
                    receiver.accept(requireNonNull(transaction), relation, message);
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void close() {
        try {
            if (spool != null) {
                spool.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

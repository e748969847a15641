package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.capture.Spool;
import io.streamhouse.connectors.cdc.mysql.log.LogPlace;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** XA transactions, whose rows are logged when they are prepared, and count only once a later entry commits them. */
final class PreparedTransactions implements AutoCloseable {
    /** One transaction, and where it begins in the log. */
    record Prepared(LogPlace place, Spool spool, HeldEvents changes) implements AutoCloseable {
        @Override
        public void close() {
            spool.close();
        }
    }

    private final Path scratch;
    private final Map<String, Prepared> byId = new LinkedHashMap<>();

    PreparedTransactions(Path scratch) {
        this.scratch = scratch;
    }

    /** Returns where its changes are to be held. */
    HeldEvents start(String id, LogPlace place) {
        end(id).ifPresent(Prepared::close);
        Spool spool = new Spool(scratch);
        HeldEvents changes = new HeldEvents(spool::append, spool::replay, change -> {});
        byId.put(id, new Prepared(place, spool, changes));
        return changes;
    }

    /** The transaction, for the caller to close; empty if it was prepared before reading began. */
    Optional<Prepared> end(String id) {
        return Optional.ofNullable(byId.remove(id));
    }

    /** Where the oldest one that has not ended begins. */
    Optional<LogPlace> oldest() {
        return byId.values().stream().findFirst().map(Prepared::place);
    }

    @Override
    public void close() {
        byId.values().forEach(Prepared::close);
    }
}

package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.capture.Snapshot;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.log.Message;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which transactions a copy has seen. The log's order of commits is not quite the order in which they became visible, so
 * no position divides them: each is asked for by its id.
 *
 * @param firstUnseen no transaction from this one on had ended
 * @param running those before it that had not ended either
 * @param position every transaction that was seen committed before this
 */
record CopySnapshot(long firstUnseen, Set<Long> running, long position, long timeMicros)
        implements Snapshot<LoggedChange> {
    /** As the first query of a repeatable-read transaction. */
    static CopySnapshot take(Link link) throws SQLException {
        return link.query(
                        "SELECT pg_current_snapshot()::text, pg_current_wal_insert_lsn() - '0/0', (extract(epoch FROM clock_timestamp()) * 1e6)::bigint",
                        row -> parse(row.getString(1), row.getLong(2), row.getLong(3)))
                .get(0);
    }

    /** Takes {@code xmin:xmax:running,running}. */
    static CopySnapshot parse(String text, long position, long timeMicros) {
        String[] parts = text.split(":", -1);
        Set<Long> running = Arrays.stream(parts[2].split(",", -1))
                .filter(id -> !id.isEmpty())
                .map(Long::valueOf)
                .collect(Collectors.toSet());
        return new CopySnapshot(Long.parseLong(parts[1]), running, position, timeMicros);
    }

    @Override
    public boolean saw(LoggedChange change) {
        return saw(change.transaction());
    }

    boolean saw(Message.Begin transaction) {
        // The log has only the low 32 bits of an id, and no two that matter are 2^31 apart.
        int distance = transaction.transactionId() - (int) firstUnseen;
        return transaction.commitPosition() < position && distance < 0 && !running.contains(firstUnseen + distance);
    }
}

package io.streamhouse.connectors.cdc.postgres.log;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message of the {@code pgoutput} plug-in, protocol version 1. Those that a spool may hold keep their bytes. */
@SuppressWarnings("ArrayRecordComponent") // Copying every message would cost more than it protects.
public sealed interface Message {
    /**
     * A transaction starts. It has already committed: Postgres sends nothing earlier.
     *
     * @param commitPosition where its commit record starts
     */
    record Begin(long commitPosition, long commitMicros, int transactionId, byte[] bytes) implements Message {}

    /** The transaction ends, and reading would resume at the position. */
    record Commit(long endPosition) implements Message {}

    /** The columns that a table's changes have from here on. It follows every DDL, and much else. */
    record Relation(long oid, boolean fullIdentity, List<Field> fields, byte[] bytes) implements Message {}

    /** A column of a {@link Relation}. */
    record Field(String name, long typeOid, int modifier, boolean key) {}

    /** An insert, update or delete, decoded only if its table is wanted. */
    record Change(long oid, byte[] bytes) implements Message {}

    /** The tables lose all their rows. */
    record Truncate(List<Long> oids, byte[] bytes) implements Message {}

    /** What somebody wrote with {@code pg_logical_emit_message}. */
    record Marker(String prefix, byte[] content) implements Message {}

    /** The server has sent everything before the position and wants it confirmed, as it does when it shuts down. */
    record Reached(long position) implements Message {}

    /** A message that says nothing that we need. */
    record Other() implements Message {}

    /**
     * A row as text.
     *
     * @param unchanged the columns whose large value is not repeated because the update left it alone
     */
    record Tuple(@Nullable String[] texts, BitSet unchanged) {}

    /** An insert has only {@code after} and a delete only {@code before}. An update has {@code before} if its key may have changed. */
    record Images(
            char kind, @Nullable Tuple before, @Nullable Tuple after) {}
}

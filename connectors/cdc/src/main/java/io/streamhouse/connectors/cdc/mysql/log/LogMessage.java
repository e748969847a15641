package io.streamhouse.connectors.cdc.mysql.log;

/** What the binary log says. Those that a spool may hold keep their bytes. */
@SuppressWarnings("ArrayRecordComponent") // Copying every message would cost more than it protects.
public sealed interface LogMessage
        permits LogMessage.Begin,
                LogMessage.Reached,
                LogMessage.Rows,
                LogMessage.Query,
                LogMessage.Prepare,
                LogMessage.Gap,
                LogMessage.Wake,
                TableMap {
    /** A transaction starts at the place. The time is that at which the server logged it. */
    record Begin(LogPlace place, long commitMicros) implements LogMessage {}

    /** No transaction is open, and reading would resume at the place. */
    record Reached(LogPlace place) implements LogMessage {}

    /** Inserts, updates or deletes in one table. The bytes are the event's type and then its body. */
    record Rows(byte[] bytes) implements LogMessage {
        static final int INSERTS = 30;
        static final int UPDATES = 31;
        static final int DELETES = 32;
        static final int PARTIAL_UPDATES = 39;

        private static final int FOREIGN_KEYS_OFF = 2;

        /** The id that its {@link TableMap} has. */
        public long tableId() {
            return new Bytes(bytes).skip(1).little(6);
        }

        public boolean inserts() {
            return bytes[0] == INSERTS;
        }

        public boolean deletes() {
            return bytes[0] == DELETES;
        }

        public boolean checkedForeignKeys() {
            return (bytes[7] & FOREIGN_KEYS_OFF) == 0;
        }
    }

    /**
     * A statement, other than those that begin and commit a transaction.
     *
     * @param database the session's own
     * @param exact false if the text has characters that could not be read, each of which is U+FFFD
     */
    record Query(String database, String sql, boolean exact, boolean backslashEscapes) implements LogMessage {}

    /** An XA transaction's changes end. In one phase they are committed too. */
    record Prepare(boolean onePhase) implements LogMessage {}

    /** Anything may have changed here, for a reason that the log gives no rows for. */
    record Gap(String reason) implements LogMessage {}

    /** Ends a wait for the log, and says nothing. */
    record Wake() implements LogMessage {}
}

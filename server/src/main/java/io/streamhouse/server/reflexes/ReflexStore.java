package io.streamhouse.server.reflexes;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.RowCodec;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * All that a reflex remembers, in one SQLite file: its place in the feed, each key's state, and the firings that have yet to be
 * delivered. They change together, at {@link #commit}. For one thread.
 */
final class ReflexStore implements AutoCloseable {
    static final long NEVER = Long.MAX_VALUE;
    static final String FIRED = "fired";
    static final String DELIVERED = "delivered";
    static final String GIVEN_UP = "given_up";
    static final String SUPPRESSED = "suppressed";
    static final String FAILED_ROWS = "failed_rows";

    private static final int FORMAT = 1;
    private static final int MOST_PAGES = 1 << 20;
    private static final int MOST_BYTES_AT_ONCE = 4 << 20;

    /**
     * One key's state.
     *
     * @param row what it fires with at {@code wakeMicros}; null if nothing is due
     * @param holds whether the condition was true of its last row
     * @param quietMicros it does not fire before this
     * @param wakeMicros when it fires, or else when it is forgotten
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared or shared.
    record KeyState(byte[] key, byte @Nullable [] row, boolean holds, long quietMicros, long wakeMicros) {}

    private record Progress(FeedPosition position, Map<String, Long> counts) {}

    private interface Reading<T> {
        T from(ResultSet rows) throws SQLException;
    }

    private final Connection connection;
    private final RowCodec codec;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private final Map<String, Long> counts = new TreeMap<>(Map.of(FIRED, 0L, DELIVERED, 0L));
    private final @Nullable ReflexJournal journal;
    private @Nullable FeedPosition position;

    ReflexStore(Path file, List<DataType> types) {
        this(file, types, null);
    }

    /** With a journal the file must be new. It is filled from the journal, which then has every commit. */
    ReflexStore(Path file, List<DataType> types, @Nullable ReflexJournal journal) {
        this.journal = journal;
        codec = new RowCodec(types);
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        // A firing's number is its idempotency key, so it must survive a power cut before anyone sees it.
        config.setSynchronous(journal == null ? SQLiteConfig.SynchronousMode.FULL : SQLiteConfig.SynchronousMode.OFF);
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        config.setMaxPageCount(MOST_PAGES);
        config.setGetGeneratedKeys(false);
        try {
            connection = config.createConnection(
                    "jdbc:sqlite:" + file.toAbsolutePath().toUri());
        } catch (SQLException e) {
            throw failed(e);
        }
        try {
            load();
        } catch (SQLException | IOException | RuntimeException e) {
            close();
            throw e instanceof StreamhouseException known ? known : failed(e);
        }
    }

    private void load() throws SQLException, IOException {
        connection.setAutoCommit(false);
        int format = query("PRAGMA user_version", rows -> rows.next() ? rows.getInt(1) : 0);
        if (format > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The reflex's state is in format " + format + ", and this build reads up to " + FORMAT,
                    "Run the newer Streamhouse that wrote it.");
        }
        if (format == 0) {
            try (Statement statement = connection.createStatement()) {
                statement.executeUpdate("""
                        CREATE TABLE progress (id INTEGER PRIMARY KEY, document TEXT NOT NULL);
                        CREATE TABLE keys (key BLOB PRIMARY KEY, row BLOB, holds INTEGER, quiet INTEGER, wake INTEGER) WITHOUT ROWID;
                        CREATE INDEX wakes ON keys (wake);
                        CREATE TABLE firings (number INTEGER PRIMARY KEY, time INTEGER, row BLOB);
                        PRAGMA user_version = %s
                        """.formatted(FORMAT));
            }
        }
        if (journal != null) {
            journal.replay(this::apply);
        }
        query(
                        "SELECT document FROM progress",
                        rows -> rows.next() ? Optional.of(rows.getString(1)) : Optional.<String>empty())
                .map(text -> Json.read(text, Progress.class))
                .ifPresent(stored -> {
                    position = stored.position();
                    counts.putAll(stored.counts());
                });
        if (journal != null && position != null) {
            // Shows that this is the latest state, and ends any older copy of the job.
            commit();
        }
    }

    /** Null until it is first set. */
    @Nullable
    FeedPosition position() {
        return position;
    }

    void reach(FeedPosition next) {
        position = next;
    }

    void commit() {
        update(Edit.PROGRESS, progress());
        try {
            connection.commit();
            if (journal != null) {
                journal.commit(this::writeAll);
            }
        } catch (SQLException | IOException e) {
            throw failed(e);
        }
    }

    private String progress() {
        return Json.write(new Progress(requireNonNull(position), counts));
    }

    private void writeAll(DataOutputStream out) throws IOException {
        Edit.PROGRESS.write(out, new Object[] {progress()});
        writeRows(out, Edit.PUT_KEY, "SELECT * FROM keys");
        writeRows(out, Edit.FIRE, "SELECT * FROM firings");
    }

    private void writeRows(DataOutputStream out, Edit edit, String query) throws IOException {
        try (ResultSet rows = prepared(query, new Object[0]).executeQuery()) {
            @Nullable Object[] values = new Object[rows.getMetaData().getColumnCount()];
            while (rows.next()) {
                for (int index = 0; index < values.length; index++) {
                    values[index] = rows.getObject(index + 1);
                }
                edit.write(out, values);
            }
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    Optional<KeyState> find(byte[] key) {
        return query("SELECT * FROM keys WHERE key = ?", ReflexStore::keyState, (Object) key);
    }

    /** The key that wakes first. */
    Optional<KeyState> first() {
        return query("SELECT * FROM keys ORDER BY wake, key LIMIT 1", ReflexStore::keyState);
    }

    private static Optional<KeyState> keyState(ResultSet rows) throws SQLException {
        return rows.next()
                ? Optional.of(new KeyState(
                        rows.getBytes(1), rows.getBytes(2), rows.getBoolean(3), rows.getLong(4), rows.getLong(5)))
                : Optional.empty();
    }

    void put(KeyState state) {
        update(Edit.PUT_KEY, state.key(), state.row(), state.holds(), state.quietMicros(), state.wakeMicros());
    }

    /** Makes all that is due later by so much. */
    void postpone(long micros) {
        update(Edit.POSTPONE, micros);
    }

    void forget(byte[] key) {
        update(Edit.FORGET_KEY, (Object) key);
    }

    byte[] encode(@Nullable Object[] row) {
        return codec.encode((byte) 0, row);
    }

    void fire(long micros, byte[] row) {
        count(FIRED, 1);
        update(Edit.FIRE, count(FIRED), micros, row);
    }

    long waiting() {
        return count(FIRED) - settled();
    }

    /** The number of the last firing that is delivered or given up. */
    long settled() {
        return count(DELIVERED) + count(GIVEN_UP);
    }

    /** The oldest that wait. */
    List<Firing> firings(int most) {
        return query(
                "SELECT * FROM firings ORDER BY number LIMIT ?",
                rows -> {
                    List<Firing> firings = new ArrayList<>();
                    for (long bytes = 0; bytes < MOST_BYTES_AT_ONCE && rows.next(); ) {
                        byte[] row = rows.getBytes(3);
                        bytes += row.length;
                        firings.add(new Firing(
                                rows.getLong(1),
                                position == null ? 0 : position.branch(),
                                rows.getLong(2),
                                codec.decode(row)));
                    }
                    return firings;
                },
                most);
    }

    /** Removes the firings up to that number, and counts them as {@link #DELIVERED} or {@link #GIVEN_UP}. */
    void settle(long number, String outcome) {
        count(outcome, Math.max(0, number - settled()));
        update(Edit.SETTLE, number);
    }

    long count(String name) {
        return counts.getOrDefault(name, 0L);
    }

    void count(String name, long more) {
        counts.merge(name, more, Long::sum);
    }

    Map<String, Long> counts() {
        return Map.copyOf(counts);
    }

    private <T> T query(String text, Reading<T> reading, @Nullable Object... values) {
        try (ResultSet rows = prepared(text, values).executeQuery()) {
            return reading.from(rows);
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    private void update(Edit edit, @Nullable Object... values) {
        apply(edit, values);
        try {
            if (journal != null) {
                journal.note(edit, values);
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private void apply(Edit edit, @Nullable Object[] values) {
        try {
            prepared(edit.statement, values).executeUpdate();
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    private PreparedStatement prepared(String text, @Nullable Object[] values) throws SQLException {
        PreparedStatement statement = statements.get(text);
        if (statement == null) {
            statement = connection.prepareStatement(text);
            statements.put(text, statement);
        }
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        return statement;
    }

    private static StreamhouseException failed(Exception cause) {
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                "The reflex's state could not be kept: " + StreamhouseException.describe(cause),
                "Check that the disk has room, and in a cluster that flink.storage can be written. One reflex may keep 4 GiB.",
                cause);
    }

    /** Undoes what is not committed. */
    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failed(e);
        }
    }
}

package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.lease.Lease;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Decides, persists, then applies: one edit at a time, while readers see immutable images. */
public final class CatalogStore implements AutoCloseable {
    private final Database database;
    private final Consumer<Edit> consequences;
    private final Object writing = new Object();
    private final Object changed = new Object();
    private volatile Image image;
    private boolean inDoubt;

    private CatalogStore(Database database, Consumer<Edit> consequences) {
        this.consequences = consequences;
        this.database = database;
        try {
            image = load(database);
        } catch (SQLException e) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "The catalog " + database + " cannot be opened: " + e.getMessage(),
                    database.advice(),
                    e);
        }
    }

    private static Image load(Database database) throws SQLException {
        try {
            return database.load(0);
        } catch (SQLException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    /** Opens the store, creating or migrating it as need be. Every edit is completed by {@code consequences}. */
    public static CatalogStore open(Path file, Seal seal, Consumer<Edit> consequences) {
        return new CatalogStore(new SqliteDatabase(file, seal), consequences);
    }

    /** The same for the server that has won the lease. Every call then waits while it is not sure that it still has it. */
    public static CatalogStore open(Lease lease, Seal seal, Consumer<Edit> consequences) {
        return new CatalogStore(new PostgresDatabase(lease, seal), consequences);
    }

    /** The latest, at some moment during the call. */
    public Image image() {
        database.awaitCurrent();
        return image;
    }

    /** Whether another server may have led before this one, and still be writing to the hot tier. */
    public boolean isShared() {
        return database.isShared();
    }

    /** Stores what the decision edits, unless it throws, and returns its result. */
    public <T> T decide(Function<Edit, T> decision) {
        T result;
        synchronized (writing) {
            try {
                if (inDoubt && database.settle()) {
                    image = database.load(image.urgency() + 1);
                }
                inDoubt = false;
                Edit edit = new Edit(image());
                result = decision.apply(edit);
                consequences.accept(edit);
                List<Edit.Write> writes = edit.writes();
                if (!writes.isEmpty()) {
                    inDoubt = true;
                    database.write(writes);
                    inDoubt = false;
                }
                image = edit.after();
            } catch (SQLException e) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The catalog cannot be written: " + e.getMessage(),
                        database.advice(),
                        e);
            }
        }
        synchronized (changed) {
            changed.notifyAll();
        }
        return result;
    }

    /** A table's notes whose names start with the prefix. */
    public Map<String, String> notes(long tableId, String prefix) {
        // As a decision, which first settles a write that is in doubt.
        return decide(edit -> {
            try {
                return database.notes(tableId, prefix);
            } catch (SQLException e) {
                inDoubt = true;
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE, "The catalog cannot be read: " + e.getMessage(), database.advice(), e);
            }
        });
    }

    public void update(Consumer<Edit> decision) {
        decide(edit -> {
            decision.accept(edit);
            return edit;
        });
    }

    /** Waits for an image that meets the condition, and returns the latest one either way. */
    public Image await(Predicate<Image> condition, long waitMillis) {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMillis);
        try {
            while (true) {
                Image seen = image();
                long left = deadline - System.nanoTime();
                if (condition.test(seen) || left <= 0) {
                    return seen;
                }
                awaitChange(seen, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The server is stopping", "Try again once it is back.", e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Every edit makes a new image.
    private void awaitChange(Image seen, long nanos) throws InterruptedException {
        synchronized (changed) {
            if (image == seen) {
                TimeUnit.NANOSECONDS.timedWait(changed, nanos);
            }
        }
    }

    @Override
    public void close() throws SQLException {
        synchronized (writing) {
            database.close();
        }
    }
}

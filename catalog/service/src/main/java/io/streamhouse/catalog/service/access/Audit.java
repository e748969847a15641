package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.system.Rows;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Who read or changed what, and what was refused. The same event within a minute of its first time is counted in one row, so the log
 * grows with the variety of the work and not with its rate. Safe to share between threads.
 */
public final class Audit implements AutoCloseable {
    /** How often {@link #flush} is to be called. */
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private static final long WINDOW_MICROS = TimeUnit.MINUTES.toMicros(1);
    private static final int MOST_OPEN = 10_000;
    private static final int LONGEST_TEXT = 300;
    private static final Logger LOG = LoggerFactory.getLogger(Audit.class);

    /** {@code refusal} is null for what was allowed. */
    record Event(
            String principal,
            String workspace,
            String action,
            String object,
            @Nullable String refusal) {}

    /** One row. Its first time is unique, and names it. */
    record Entry(Event event, long firstMicros, long lastMicros, long count) {}

    private final AuditRows file;
    private final Clock clock;
    private final Map<Event, Entry> open = new HashMap<>();
    private final Map<Long, Entry> unwritten = new LinkedHashMap<>();
    /** What could not be written, and is tried again. It goes with the file's lock. */
    private final Map<Long, Entry> refused = new LinkedHashMap<>();

    private long lastMicros;

    public Audit(AuditPlace place, Clock clock) {
        this.file = new AuditRows(place);
        this.clock = clock;
    }

    /** For reads, writes of rows and refusals, which come often. It is on disk after the next flush. */
    public void count(Principal principal, String action, String object, @Nullable String refusal) {
        if (add(event(principal, action, object, refusal), true) >= MOST_OPEN) {
            flush();
        }
    }

    /** For a change of the catalog. It has a row of its own, which is on disk when this returns. */
    public void record(Principal principal, String action, String object) {
        add(event(principal, action, object, null), false);
        flush();
    }

    private synchronized int add(Event event, boolean counted) {
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
        Entry earlier = counted ? open.get(event) : null;
        Entry entry;
        if (earlier != null && now - earlier.firstMicros() < WINDOW_MICROS) {
            entry = new Entry(event, earlier.firstMicros(), Math.max(now, earlier.lastMicros()), earlier.count() + 1);
        } else {
            lastMicros = Math.max(now, lastMicros + 1);
            entry = new Entry(event, lastMicros, lastMicros, 1);
        }
        if (open.size() >= MOST_OPEN) {
            open.clear();
        }
        if (counted) {
            open.put(event, entry);
        }
        unwritten.put(entry.firstMicros(), entry);
        return unwritten.size();
    }

    /** What cannot be written goes to the server's log and is tried again, so that a full disk stops no query and loses no event. */
    public void flush() {
        synchronized (file) {
            List<Entry> entries = takeUnwritten();
            boolean failing = !refused.isEmpty();
            entries.forEach(entry -> refused.put(entry.firstMicros(), entry));
            try {
                file.write(refused.values());
                refused.clear();
            } catch (IOException | SQLException | StreamhouseException e) {
                if (!failing) {
                    LOG.error("The audit log cannot be written", e);
                }
                entries.forEach(entry -> LOG.warn("Audit: {}", entry));
                if (refused.size() > MOST_OPEN) {
                    entries.forEach(entry -> refused.remove(entry.firstMicros()));
                }
            }
        }
    }

    private synchronized List<Entry> takeUnwritten() {
        List<Entry> entries = List.copyOf(unwritten.values());
        unwritten.clear();
        return entries;
    }

    /** {@code sys.audit}: all of it for an administrator, and for others their own. */
    SystemTable table(Rights rights) {
        Rows rows = new Rows(
                "time TIMESTAMPTZ, last_time TIMESTAMPTZ, count BIGINT, principal, workspace, action, object, allowed BOOLEAN, reason");
        synchronized (file) {
            flush();
            try {
                file.newest(rights.isAdministrator() ? null : rights.principal().name()).stream()
                        // A table that is hidden from a user is on record, but must not show to that user.
                        .filter(entry ->
                                rights.isAdministrator() || entry.event().refusal() == null)
                        .forEach(entry -> rows.add(
                                entry.firstMicros(),
                                entry.lastMicros(),
                                entry.count(),
                                entry.event().principal(),
                                entry.event().workspace(),
                                entry.event().action(),
                                entry.event().object(),
                                entry.event().refusal() == null,
                                entry.event().refusal()));
            } catch (IOException | SQLException e) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The audit log cannot be read",
                        "Check the data directory's disk, or the catalog's database.",
                        e);
            }
        }
        return rows.build();
    }

    private static Event event(Principal principal, String action, String object, @Nullable String refusal) {
        return new Event(
                cut(principal.name()),
                cut(principal.workspace()),
                action,
                cut(object),
                refusal == null ? null : cut(refusal));
    }

    private static String cut(String given) {
        // PostgreSQL stores no NUL.
        String text = given.replace('\0', ' ');
        return text.length() <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(LONGEST_TEXT, -1)) + "...";
    }

    @Override
    public void close() throws SQLException {
        synchronized (file) {
            flush();
            file.close();
        }
    }
}

package io.streamhouse.server.feed;

import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** {@code sys.feeds}: what the readers that give their names have last said. Safe to share between threads. */
final class FeedReaders {
    private static final int MOST_READERS = 10_000;
    private static final int LONGEST_NAME = 200;

    private record Name(String workspace, String reader, long tableId) {}

    private record Seen(Table table, long micros, long lateRows, long missedEntries, Instant at) {}

    private final Map<Name, Seen> seen = new ConcurrentHashMap<>();
    private final InstantSource clock;

    FeedReaders(InstantSource clock) {
        this.clock = clock;
    }

    void saw(Principal principal, FeedRequest.Reader reader, Table table, FeedPosition position) {
        Name name = new Name(principal.workspace(), cut(reader.name()), table.id());
        if (seen.size() < MOST_READERS || seen.containsKey(name)) {
            seen.put(
                    name,
                    new Seen(
                            table,
                            position.completeMicros(),
                            reader.lateRows(),
                            position.missedEntries(),
                            clock.instant()));
        }
    }

    long lateRows(String reader) {
        return sum(reader, Seen::lateRows);
    }

    long missedEntries(String reader) {
        return sum(reader, Seen::missedEntries);
    }

    private long sum(String reader, ToLongFunction<Seen> count) {
        return seen.entrySet().stream()
                .filter(each -> each.getKey().reader().equals(cut(reader)))
                .mapToLong(each -> count.applyAsLong(each.getValue()))
                .sum();
    }

    SystemTable table(Rights rights) {
        Rows rows = new Rows(
                "reader, schema_name, table_name, read_through TIMESTAMPTZ, late_rows BIGINT, missed_entries BIGINT");
        seen.entrySet().stream()
                .filter(each ->
                        each.getKey().workspace().equals(rights.principal().workspace())
                                && rights.has(Privilege.MANAGE, each.getValue().table()))
                .sorted(Map.Entry.comparingByKey(
                        Comparator.comparing(Name::reader).thenComparing(Name::tableId)))
                .forEach(each -> {
                    Seen last = each.getValue();
                    TableName table = last.table().name();
                    Long through = last.micros() == Long.MIN_VALUE ? null : last.micros();
                    rows.add(
                            each.getKey().reader(),
                            table.schema(),
                            table.table(),
                            through,
                            last.lateRows(),
                            last.missedEntries());
                });
        return rows.build();
    }

    void sweep(Duration age) {
        Instant oldest = clock.instant().minus(age);
        seen.values().removeIf(each -> !each.at().isAfter(oldest));
    }

    private static String cut(String name) {
        return name.substring(0, Math.min(name.length(), LONGEST_NAME));
    }
}

package io.streamhouse.sql;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.history.Gap;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.KeptTimes;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.history.PastVersion;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.lake.LakeScan;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of the {@link House} with a history, whose tiers move when a test says so. Times are seconds since 1970. */
final class Remembered {
    static final long SECOND = 1_000_000;

    private final House house;
    private final String name;
    private final int keyColumns;
    private String[] columns;
    private final Integer eventTime;
    private final long beginsMicros;
    private final List<Stretch> ended = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();
    private final List<OffsetRange> voids = new ArrayList<>();
    private final Map<List<Object>, Object[]> stored = new LinkedHashMap<>();
    private final Map<List<Object>, Object[]> rows = new LinkedHashMap<>();
    private Generation generation;
    private long startMicros;
    private long historyOffset;
    private long cutMicros;
    private long keptMicros;
    private LakeSnapshot lake;
    private LakeSnapshot volume;

    /** Columns are written as for {@link House#generation}. One named {@code since} is the event time. */
    Remembered(House house, String name, long begins, int keyColumns, String... columns) {
        this.house = house;
        this.name = name;
        this.keyColumns = keyColumns;
        this.columns = columns;
        int since =
                Stream.of(columns).map(column -> column.split(" ")[0]).toList().indexOf("since");
        this.eventTime = since < 0 ? null : since;
        this.beginsMicros = begins * SECOND;
        this.generation = house.generation(keyColumns, columns);
        this.startMicros = beginsMicros;
        cut(begins);
    }

    /** A version with an earlier event time than the row's passes through the log, and the row stays. */
    Remembered put(long time, Object... row) {
        Object[] current = rows.get(key(row));
        house.upsert(generation, time * SECOND, row);
        boolean late = eventTime != null && current != null && (Long) current[eventTime] > (Long) row[eventTime];
        Object[] stays = late ? Arrays.copyOf(current, row.length) : row;
        if (late) {
            house.upsert(generation, time * SECOND, stays);
        }
        rows.put(key(row), TimedRows.of(stays, time * SECOND));
        return this;
    }

    Remembered delete(long time, Object... key) {
        if (rows.remove(key(key)) != null) {
            house.delete(generation, time * SECOND, key);
        }
        return this;
    }

    /** A writer dies after this write, and the next one undoes it. */
    void crash(long time, Object... row) {
        long from = end();
        Object[] current = rows.get(key(row));
        house.upsert(generation, time * SECOND, row);
        if (current == null) {
            house.delete(generation, time * SECOND, key(row).toArray());
        } else {
            house.upsert(generation, (Long) current[row.length], Arrays.copyOf(current, row.length));
        }
        voids.add(new OffsetRange(from, end()));
    }

    /** Ends the rows, as TRUNCATE does, and starts an empty generation then or after a gap. */
    Remembered restart(long ends, long starts) {
        cut(ends);
        ended.add(stretch(ends * SECOND));
        if (ends < starts) {
            gaps.add(new Gap(ends * SECOND, starts * SECOND));
        }
        generation = house.generation(keyColumns, columns);
        startMicros = starts * SECOND;
        historyOffset = 0;
        lake = null;
        voids.clear();
        rows.clear();
        return cut(starts);
    }

    /** As a copy with other types does. */
    Remembered retype(long time, String... retyped) {
        columns = retyped;
        return restart(time, time);
    }

    Remembered cut(long time) {
        cutMicros = time * SECOND;
        house.pin(name, generation, lake, new TablePoint(generation.id(), end(), voids), cutMicros);
        HistoryPlan plan = plan();
        house.remember(plan.table(), () -> plan);
        return this;
    }

    Remembered forgetBefore(long time) {
        keptMicros = time * SECOND;
        return cut(cutMicros / SECOND);
    }

    Remembered toLake() throws Exception {
        List<Column> timed = new ArrayList<>(generation.schema().columns());
        timed.add(LakeFiles.COMMIT_TIME);
        lake = house.snapshot(generation, end(), files(new TableSchema(timed, List.of(0)), rows.values()));
        return cut(cutMicros / SECOND);
    }

    /** Stores what ended generations and the present one's log hold. */
    Remembered toHistory() throws Exception {
        ended.add(stretch(null));
        for (Stretch stretch : ended) {
            Versioning versioning = new Versioning(stretch.startMicros(), eventTime);
            HotTable log = house.hot.table(stretch.changes().generation());
            versioning.read(log, stretch.changes().from(), stretch.changes().to(), this::store);
            if (stretch.endMicros() != null) {
                Map<List<Object>, Version> last = new HashMap<>();
                Changelog.read(
                        log,
                        0,
                        stretch.changes().to(),
                        change -> last.put(key(change.after().values()), change.after()));
                last.values().stream()
                        .filter(row -> !row.tombstone())
                        .map(row -> versioning.ended(row.values(), row.timeMicros(), stretch.endMicros()))
                        .filter(Objects::nonNull)
                        .forEach(this::store);
            }
        }
        ended.clear();
        historyOffset = end();
        TableSchema schema = VersionSchema.of(generation.schema());
        volume = house.snapshot(new Generation(generation.id(), schema), 0, files(schema, stored.values()));
        return cut(cutMicros / SECOND);
    }

    /** Gives a table with no current rows these versions, kept from time 0 to the given one. */
    static void versions(House house, String name, Generation table, LakeSnapshot volume, long untilMicros) {
        house.pin(name, table, null, untilMicros);
        Table pinned = house.pinned(name).table();
        house.remember(
                pinned,
                () -> new HistoryPlan(
                        pinned,
                        table.schema(),
                        null,
                        new KeptTimes(0, untilMicros, List.of()),
                        List.of(new HistoryPlan.Volume(pinned.lake(), volume)),
                        List.of(),
                        untilMicros));
    }

    HistoryPlan plan() {
        Table table = house.pinned(name).table();
        List<Stretch> stretches = new ArrayList<>(ended);
        stretches.add(stretch(null));
        return new HistoryPlan(
                table,
                generation.schema(),
                eventTime,
                eventTime == null ? new KeptTimes(Math.max(beginsMicros, keptMicros), cutMicros, gaps) : KeptTimes.ANY,
                volume == null ? List.of() : List.of(new HistoryPlan.Volume(table.lake(), volume)),
                stretches,
                cutMicros);
    }

    private Stretch stretch(Long endMicros) {
        ReadPlan current = house.pinned(name);
        return new Stretch(
                new ReadPlan.Tail(generation, historyOffset, current.tail().to(), cutMicros),
                current,
                startMicros,
                endMicros);
    }

    private void store(PastVersion version) {
        stored.put(
                List.of(key(version.values()), version.fromMicros()),
                Stream.concat(Stream.of(version.fromMicros(), version.toMicros()), Stream.of(version.values()))
                        .toArray());
    }

    private List<LakeScan.DataFile> files(TableSchema schema, Collection<Object[]> content) throws Exception {
        Function<Object[], String> spelled = row -> IntStream.range(0, row.length)
                .mapToObj(at -> literal(schema.columns().get(at).type(), row[at]))
                .collect(Collectors.joining(", ", "(", ")"));
        return content.isEmpty()
                ? List.of()
                : List.of(house.file(
                        new Generation(0, schema),
                        content.stream().map(spelled).collect(Collectors.joining(", ", "VALUES ", ""))));
    }

    private static String literal(DataType type, Object value) {
        if (value != null && type.sql().startsWith("TIMESTAMP")) {
            return "make_timestamp(" + value + ")";
        }
        return value instanceof String text ? SqlText.string(text) : String.valueOf(value);
    }

    private List<Object> key(Object[] row) {
        return List.of(Arrays.copyOf(row, keyColumns));
    }

    private long end() {
        return house.hot.table(generation).endOffset();
    }
}

package io.streamhouse.catalog.service.system;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.Costs;
import io.streamhouse.catalog.service.Options;
import io.streamhouse.catalog.service.Vitals;
import io.streamhouse.catalog.service.access.Doubts;
import io.streamhouse.catalog.service.access.Guard;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.freshness.Freshness;
import io.streamhouse.catalog.service.freshness.LagSeries;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of the {@code sys} schema. Their names and columns are public surface. */
public final class SystemTables {
    public static final Comparator<Table> BY_NAME = Comparator.comparing(
                    (Table table) -> table.name().schema())
            .thenComparing(table -> table.name().table());

    private final Guard guard;
    private final Vitals vitals;
    private final Freshness freshness;
    private final Costs costs;
    private final Map<String, Function<Rights, SystemTable>> readers = new ConcurrentHashMap<>();

    public SystemTables(Guard guard, Vitals vitals, Freshness freshness, Costs costs) {
        this.guard = guard;
        this.vitals = vitals;
        this.freshness = freshness;
        this.costs = costs;
        registerScoped("sources", this::sources);
        registerScoped("notices", this::notices);
        registerScoped("metrics_tables", MetricsTables::read);
        perTable(
                "tables",
                "source_name, state, lake, copied_rows BIGINT, estimated_rows BIGINT, warm_rows BIGINT, warm_bytes BIGINT, "
                        + "warm_location, data_files BIGINT, delete_files BIGINT, error",
                Rights::sees,
                this::tableRow);
        perTable(
                "freshness",
                "tier, lag_ms BIGINT, p99_ms BIGINT, sla_ms BIGINT, met BOOLEAN, breaches BIGINT",
                Rights::sees,
                (sink, rights, table) -> freshnessRows(sink, rights.image(), table));
        perTable(
                "freshness_history", "tier, minute TIMESTAMPTZ, max_lag_ms BIGINT, breaches BIGINT", this::historyRows);
        perTable(
                "freshness_recent",
                "tier, sla_ms BIGINT, span_ms BIGINT, max_lag_ms BIGINT[]",
                Rights::sees,
                (sink, rights, table) -> recentRows(sink, table));
        perTable("tiers", TierTable.COLUMNS, TierTable::addRows);
        perTable(
                "maintenance",
                "task, runs BIGINT, bytes_written BIGINT, files_written BIGINT, files_removed BIGINT, time_ms BIGINT, "
                        + "write_amplification DOUBLE",
                this::maintenanceRows);
    }

    /** Adds a table that has rows for administrators alone. */
    public void register(String name, Function<Principal, SystemTable> reader) {
        registerScoped(name, rights -> {
            SystemTable whole = reader.apply(rights.principal());
            return rights.isAdministrator() ? whole : new SystemTable(whole.columns(), List.of());
        });
    }

    /** Adds a table whose reader gives only what the rights allow. One with a dot in its name is not listed. */
    public void registerScoped(String name, Function<Rights, SystemTable> reader) {
        readers.put(name, reader);
    }

    public List<String> names() {
        return readers.keySet().stream()
                .filter(name -> !name.contains("."))
                .sorted()
                .toList();
    }

    public SystemTable read(Principal principal, String name) {
        Function<Rights, SystemTable> reader = readers.get(name.toLowerCase(Locale.ROOT));
        if (reader == null) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "There is no table sys." + name,
                    Spelling.suggest(name, names(), "The system tables are " + String.join(", ", names()) + "."));
        }
        return reader.apply(guard.rights(principal));
    }

    /** Takes a row's values after the table's schema and name. */
    public interface Sink {
        void add(@Nullable Object... values);
    }

    /** The rows that a system table has about one table. */
    public interface TableRows {
        void addTo(Sink sink, Image image, Table table);
    }

    private interface ScopedRows {
        void addTo(Sink sink, Rights rights, Table table);
    }

    /** Adds a table whose rows begin with a table's schema and name. They show to those who see all of that table. */
    public void perTable(String name, String columns, TableRows source) {
        perTable(name, columns, Rights::seesAllOf, (sink, rights, table) -> source.addTo(sink, rights.image(), table));
    }

    private void perTable(String name, String columns, BiPredicate<Rights, Table> shown, ScopedRows source) {
        registerScoped(name, rights -> {
            Rows rows = new Rows("schema_name, table_name, " + columns);
            rights.tables()
                    .filter(table -> shown.test(rights, table))
                    .sorted(BY_NAME)
                    .forEach(table -> source.addTo(
                            values -> rows.add(Stream.concat(
                                            Stream.of(
                                                    table.name().schema(),
                                                    table.name().table()),
                                            Arrays.stream(values))
                                    .toArray()),
                            rights,
                            table));
            return rows.build();
        });
    }

    /** Those that it manages. A source's errors and notices may quote any of its tables. */
    private static Stream<SourceRecord> sourcesOf(Rights rights) {
        return rights.image().sources().values().stream()
                .filter(source ->
                        !source.isNative() && rights.sees(source) && rights.has(Privilege.MANAGE, Scope.of(source)))
                .sorted(Comparator.comparing(SourceRecord::name));
    }

    private SystemTable sources(Rights rights) {
        Image image = rights.image();
        Rows rows = new Rows("name, kind, url, state, retained_log_bytes BIGINT, max_retained_log_bytes BIGINT, error");
        sourcesOf(rights)
                .forEach(source -> rows.add(
                        source.name(),
                        source.spec().kind(),
                        source.displayUrl(),
                        state(image, source),
                        vitals.retainedBytes(source.id()),
                        Options.ofSource(source.options()).maxRetainedBytes(),
                        vitals.error(source.id())));
        return rows.build();
    }

    private String state(Image image, SourceRecord source) {
        if (source.goal() != SourceRecord.Goal.RUNNING) {
            return source.goal() == SourceRecord.Goal.PAUSED ? "paused" : "dropping";
        }
        if (vitals.error(source.id()) != null) {
            return "failing";
        }
        if (image.cut(source.id()).cut().sequence() == 0) {
            return "starting";
        }
        return image.tablesOf(source.id()).stream()
                        .anyMatch(each -> each.table().state() == Table.State.COPYING)
                ? "copying"
                : "streaming";
    }

    private SystemTable notices(Rights rights) {
        Rows rows = new Rows("schema_name, table_name, column_name, message");
        if (rights.isAdministrator() && rights.image().globals().tieringPaused()) {
            rows.add(null, null, null, "Tiering is paused, so nothing reaches the lake. ALTER TIERING RESUME goes on.");
        }
        sourcesOf(rights)
                .forEach(source -> vitals.progress(source.id())
                        .notices()
                        .forEach(message -> rows.add(source.name(), null, null, message)));
        // These may name tables that are hidden from others.
        Map<Long, List<Notice>> doubts = rights.isAdministrator() ? Doubts.notices(rights.image()) : Map.of();
        rights.tables().sorted(BY_NAME).forEach(table -> {
            Stream.concat(
                            table.notices().stream(),
                            doubts.getOrDefault(table.id(), List.of()).stream().distinct())
                    .forEach(notice ->
                            rows.add(table.name().schema(), table.name().table(), notice.column(), notice.message()));
            Partitioning partitioning = table.lake().layout().partitioning();
            Generation generation = table.generation();
            if (partitioning != null && generation != null && !partitioning.fits(generation.schema())) {
                rows.add(
                        table.name().schema(),
                        table.name().table(),
                        null,
                        "The lake table is not partitioned: it has no column that fits " + partitioning + ".");
            }
        });
        return rows.build();
    }

    private void tableRow(Sink sink, Rights rights, Table table) {
        Image image = rights.image();
        if (!rights.seesAllOf(table)) {
            sink.add(
                    image.sourceOf(table).name(),
                    table.state(),
                    table.lake().layout().format(),
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null);
            return;
        }
        Optional<Progress.Copy> copy = Optional.ofNullable(
                        vitals.progress(table.sourceId()).copies().get(table.id()))
                .filter(any -> table.state() == Table.State.COPYING);
        Optional<LakeState> lake = Optional.ofNullable(image.lakeOf(table).state());
        Optional<LakeSnapshot> warm = lake.map(LakeState::warm);
        sink.add(
                image.sourceOf(table).name(),
                table.state(),
                table.lake().layout().format(),
                copy.map(Progress.Copy::copiedRows).orElse(null),
                copy.map(Progress.Copy::estimatedRows).orElse(null),
                warm.map(LakeSnapshot::rows).orElse(null),
                warm.map(LakeSnapshot::bytes).orElse(null),
                lake.map(LakeState::location).orElse(null),
                (long) warm.map(LakeSnapshot::dataFiles).orElse(0),
                (long) warm.map(LakeSnapshot::deleteFiles).orElse(0),
                table.error() != null ? table.error() : lakeError(image, table));
    }

    /** Of its own lake table, the one that it is moving to, or its history. */
    private @Nullable String lakeError(Image image, Table table) {
        return Stream.concat(
                        Stream.of(table.lake().id(), image.lakeOf(table).successor()),
                        image.timeline(table.id()).volumes().stream().map(Timeline.Volume::lakeId))
                .map(vitals::error)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private void freshnessRows(Sink sink, Image image, Table table) {
        if (table.state() == Table.State.REFUSED) {
            return;
        }
        for (Tier tier : Tier.values()) {
            Long lag = freshness.lagMillis(image, table, tier);
            long sla = table.slas().of(tier).toMillis();
            LagSeries series = freshness.series(table, tier);
            sink.add(tier, lag, series.p99Millis(), sla, lag != null && lag <= sla, series.breaches());
        }
    }

    private void recentRows(Sink sink, Table table) {
        if (table.state() == Table.State.REFUSED) {
            return;
        }
        for (Tier tier : Tier.values()) {
            sink.add(
                    tier,
                    table.slas().of(tier).toMillis(),
                    LagSeries.SPAN_MILLIS,
                    freshness.series(table, tier).recentPeaks());
        }
    }

    private void historyRows(Sink sink, Image image, Table table) {
        for (Tier tier : Tier.values()) {
            freshness
                    .series(table, tier)
                    .minutes()
                    .forEach(minute -> sink.add(tier, minute.startMicros(), minute.maxLagMillis(), minute.breaches()));
        }
    }

    /** Write amplification is the table's, on each of its rows: all bytes written for each byte that commits wrote. */
    private void maintenanceRows(Sink sink, Image image, Table table) {
        List<MaintenanceCost> all = costs.of(image.lakeOf(table));
        long total = all.stream().mapToLong(MaintenanceCost::bytesWritten).sum();
        long committed = all.stream()
                .filter(cost -> cost.task() == MaintenanceCost.Task.COMMIT)
                .mapToLong(MaintenanceCost::bytesWritten)
                .sum();
        all.forEach(cost -> sink.add(
                cost.task(),
                cost.runs(),
                cost.bytesWritten(),
                cost.filesWritten(),
                cost.filesRemoved(),
                cost.millis(),
                committed == 0 ? null : (Object) ((double) total / committed)));
    }
}

package io.streamhouse.server.engine;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Scans;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The catalog as one principal sees it from an engine. */
record EngineService(Catalog catalog, SqlService sql, Principal principal) implements EngineCatalog {
    /** The estimate for a table whose size a policy hides. A planner that took it for small would broadcast it. */
    private static final long HIDDEN_ROWS = 10_000_000;

    @Override
    public String holdMoment() {
        return catalog.moments().hold(principal);
    }

    @Override
    public void renewMoment(String moment) {
        catalog.moments().renew(principal, moment);
    }

    @Override
    public void releaseMoment(String moment) {
        catalog.moments().release(principal, moment);
    }

    @Override
    public List<String> schemas() {
        Set<String> names = new TreeSet<>(Set.of(ReadCatalog.SYSTEM_SCHEMA));
        catalog.reads()
                .tables(principal)
                .forEach(table -> names.add(table.name().schema()));
        catalog.store().image().sources().values().stream()
                .filter(catalog.guard().rights(principal)::sees)
                .map(SourceRecord::name)
                .forEach(names::add);
        return List.copyOf(names);
    }

    @Override
    public List<String> tables(String schema) {
        List<String> names = new ArrayList<>();
        try (Answer answer = sql.execute(
                Session.of(principal), "SHOW TABLES FROM " + SqlText.name(schema), null, new Cancellation())) {
            for (@Nullable Object[] row = answer.result().next();
                    row != null;
                    row = answer.result().next()) {
                names.add(String.valueOf(row[1]));
            }
        }
        return names;
    }

    @Override
    public TableDescription describe(Reading reading) {
        Scans scans = sql.scans();
        ReadPlan plan = scans.present(principal, reading);
        if (plan == null) {
            return describePast(reading, scans.columns(principal, reading));
        }
        Table table = plan.table();
        TableSchema schema = plan.schema();
        Image image = catalog.store().image();
        StreamRules stream = NativeTables.streamRules(image, table.id());
        Timeline timeline = image.timeline(table.id());
        Integer eventTimeId = stream == null ? timeline.eventTimeId() : stream.eventTimeId();
        int eventTime = eventTimeId == null ? -1 : schema.indexOf(eventTimeId);
        SourceRecord source = image.sources().get(table.sourceId());
        return new TableDescription(
                table.id(),
                table.name(),
                schema.visibleColumns(),
                schema.keyless() || scans.policy(principal, reading).masksKeyOf(schema)
                        ? List.of()
                        : schema.keyColumns().stream().map(Column::name).toList(),
                eventTime < 0 ? null : schema.columns().get(eventTime).name(),
                source != null && source.isNative() && table.name().table().equalsIgnoreCase(reading.table()),
                catalog.guard().rights(principal).isRestricted(table) ? HIDDEN_ROWS : rows(plan),
                stream != null,
                stream == null ? 0 : stream.lateness().toMillis(),
                !timeline.lives().isEmpty());
    }

    /** For a table's past, or a system table, which has the id 0. */
    private TableDescription describePast(Reading reading, List<Column> columns) {
        if (ReadCatalog.SYSTEM_SCHEMA.equalsIgnoreCase(reading.schema())) {
            TableName name = new TableName(ReadCatalog.SYSTEM_SCHEMA, SqlText.fold(reading.table()));
            return new TableDescription(0, name, columns, List.of(), null, false, 0, false, 0, false);
        }
        String stem = sql.scans().stem(principal, reading);
        TableDescription present =
                describe(Reading.latest(reading.schema(), stem).at(reading.moment()));
        List<String> key = stem.equals(reading.table()) ? present.key() : List.of();
        return new TableDescription(
                present.id(), present.name(), columns, key, null, false, present.rows(), false, 0, false);
    }

    private static long rows(ReadPlan plan) {
        LakeSnapshot lake = plan.lake();
        ReadPlan.Tail tail = plan.tail();
        return Math.max(
                lake == null ? 0 : lake.rows(), tail == null ? 0 : tail.to().offset() - tail.from());
    }

    @Override
    public ScanPlan plan(ScanRequest request) {
        return sql.scans().plan(principal, request, new Cancellation());
    }
}

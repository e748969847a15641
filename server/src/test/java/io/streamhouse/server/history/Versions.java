package io.streamhouse.server.history;

import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.history.PastVersion;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.lake.RowChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The versions that a history plan gives, read as its contract says and without an engine. */
final class Versions {
    /** One version, with its row as a list in the present schema. It ends at {@code Long.MAX_VALUE} while it is current. */
    record Seen(List<Object> row, long from, long to) {}

    final HistoryPlan plan;
    final List<Seen> all = new ArrayList<>();

    Versions(HistoryPlan plan, TableRows storage) {
        this.plan = plan;
        for (HistoryPlan.Volume volume : plan.volumes()) {
            storage.lake()
                    .read(
                            volume.target(),
                            volume.snapshot(),
                            (row, replaced) -> add(
                                    volume.snapshot().schema(),
                                    new PastVersion(
                                            row,
                                            (Long) row[VersionSchema.VALID_FROM],
                                            (Long) row[VersionSchema.VALID_TO],
                                            replaced)));
        }
        plan.stretches().forEach(stretch -> read(stretch, storage));
        all.removeIf(version -> version.to < plan.kept().fromMicros());
        if (plan.eventTime() != null) {
            orderByEventTime();
        }
    }

    private void read(Stretch stretch, TableRows storage) {
        ReadPlan.Tail changes = stretch.changes();
        TableSchema schema = changes.generation().schema();
        Versioning versioning = new Versioning(
                stretch.startMicros(),
                plan.eventTime() == null
                        ? null
                        : plan.placeOf(plan.schema().columns().get(plan.eventTime()), schema));
        versioning.read(
                storage.hot().table(changes.generation()),
                changes.from(),
                changes.to(),
                version -> add(schema, version));
        if (stretch.rows() != null) {
            try (Stream<RowChange> rows = storage.of(stretch.rows(), () -> {})) {
                rows.map(row -> stretch.endMicros() == null
                                ? new PastVersion(
                                        row.values(), versioning.beginning(row.values(), row.timeMicros()), null, 0)
                                : versioning.ended(row.values(), row.timeMicros(), stretch.endMicros()))
                        .filter(Objects::nonNull)
                        .forEach(version -> add(schema, version));
            }
        }
    }

    private void add(TableSchema schema, PastVersion version) {
        List<Object> row = new ArrayList<>();
        for (Column column : plan.schema().columns()) {
            int place = plan.placeOf(column, schema);
            Object value = place < 0 ? column.initialValue() : version.values()[place];
            row.add(value != null && column.type() == DataType.Primitive.VARCHAR ? value.toString() : value);
        }
        all.add(new Seen(row, version.fromMicros(), Objects.requireNonNullElse(version.toMicros(), Long.MAX_VALUE)));
    }

    private void orderByEventTime() {
        Map<Object, NavigableMap<Long, Seen>> byKey = new HashMap<>();
        all.forEach(version -> byKey.computeIfAbsent(version.row.get(0), key -> new TreeMap<>())
                .put(version.from, version));
        all.clear();
        byKey.values()
                .forEach(ofKey -> ofKey.forEach((from, version) -> all.add(new Seen(
                        version.row,
                        from,
                        Math.min(version.to, Objects.requireNonNullElse(ofKey.higherKey(from), Long.MAX_VALUE))))));
    }

    List<List<Object>> at(long micros) {
        return all.stream()
                .filter(version -> version.from <= micros && micros < version.to)
                .map(Seen::row)
                .toList();
    }
}

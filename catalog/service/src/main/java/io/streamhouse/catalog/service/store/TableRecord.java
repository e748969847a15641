package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as stored.
 *
 * @param options those set on the table itself, over its source's
 * @param lastColumnId the highest that the table has ever used
 * @param memo the connector's own description of the table
 * @param nextGeneration one that is being written but is in no cut yet, or 0
 * @param recopy whether a new copy has been asked for
 * @param liveSinceMicros the time of the table's first cut, or 0
 */
public record TableRecord(
        Table table,
        Map<String, String> options,
        int lastColumnId,
        @Nullable String memo,
        long nextGeneration,
        boolean recopy,
        long liveSinceMicros) {
    public TableRecord {
        options = Map.copyOf(options);
    }

    public static TableRecord of(Table table) {
        return new TableRecord(table, Map.of(), 0, null, 0, false, 0);
    }

    /** The generation's id, or 0 without one. */
    public long generationId() {
        Generation generation = table.generation();
        return generation == null ? 0 : generation.id();
    }

    public TableRecord copying(Generation generation, List<Notice> notices) {
        int highest =
                generation.schema().columns().stream().mapToInt(Column::id).reduce(lastColumnId, Math::max);
        return new TableRecord(
                in(Table.State.COPYING, generation, null, notices), options, highest, memo, 0, false, liveSinceMicros);
    }

    public TableRecord refused(String error) {
        return new TableRecord(
                in(Table.State.REFUSED, table.generation(), error, List.of()),
                options,
                lastColumnId,
                memo,
                0,
                false,
                liveSinceMicros);
    }

    public TableRecord live(Generation generation, long timeMicros) {
        return new TableRecord(
                in(Table.State.LIVE, generation, null, table.notices()),
                options,
                lastColumnId,
                memo,
                0,
                recopy,
                liveSinceMicros == 0 ? timeMicros : liveSinceMicros);
    }

    public TableRecord withSettings(Map<String, String> own, Slas slas, LakeTarget lake) {
        Table next = new Table(
                table.id(),
                table.sourceId(),
                table.name(),
                table.state(),
                slas,
                lake,
                table.generation(),
                table.error(),
                table.notices());
        return new TableRecord(next, own, lastColumnId, memo, nextGeneration, recopy, liveSinceMicros);
    }

    public TableRecord withLastColumnId(int id) {
        return new TableRecord(table, options, id, memo, nextGeneration, recopy, liveSinceMicros);
    }

    public TableRecord altered(TableSchema schema, List<Notice> notices) {
        Table next = in(table.state(), new Generation(generationId(), schema), table.error(), notices);
        return new TableRecord(next, options, lastColumnId, memo, nextGeneration, recopy, liveSinceMicros);
    }

    public TableRecord renamed(TableName name) {
        Table next = new Table(
                table.id(),
                table.sourceId(),
                name,
                table.state(),
                table.slas(),
                table.lake(),
                table.generation(),
                table.error(),
                table.notices());
        return new TableRecord(next, options, lastColumnId, memo, nextGeneration, recopy, liveSinceMicros);
    }

    public TableRecord withMemo(String next) {
        return new TableRecord(table, options, lastColumnId, next, nextGeneration, recopy, liveSinceMicros);
    }

    public TableRecord withNextGeneration(long id) {
        return new TableRecord(table, options, lastColumnId, memo, id, recopy, liveSinceMicros);
    }

    public TableRecord withRecopy() {
        return new TableRecord(table, options, lastColumnId, memo, nextGeneration, true, liveSinceMicros);
    }

    private Table in(Table.State state, @Nullable Generation generation, @Nullable String error, List<Notice> notices) {
        return new Table(
                table.id(),
                table.sourceId(),
                table.name(),
                state,
                table.slas(),
                table.lake(),
                generation,
                error,
                notices);
    }
}

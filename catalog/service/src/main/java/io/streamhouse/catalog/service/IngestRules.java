package io.streamhouse.catalog.service;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.service.access.AccessEdits;
import io.streamhouse.catalog.service.access.Doubts;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.CutRecord;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The catalog as a source's writer sees it: fencing, tables coming and going, and cuts by compare-and-set. */
final class IngestRules implements IngestCatalog {
    private static final long HOLD_WAIT_MILLIS = 30_000;
    private static final int IDLE_CUTS_PER_SLA = 4;
    private static final long LONGEST_IDLE_MILLIS = 2_000;

    private final CatalogStore store;
    private final Vitals vitals;

    IngestRules(CatalogStore store, Vitals vitals) {
        this.store = store;
        this.vitals = vitals;
    }

    @Override
    public Assignment acquire(long sourceId) {
        store.await(image -> image.holds().sourceId() != sourceId, HOLD_WAIT_MILLIS);
        return store.decide(edit -> {
            Image image = edit.before();
            SourceRecord source = image.sources().get(sourceId);
            if (source == null
                    || source.goal() != SourceRecord.Goal.RUNNING
                    || image.holds().sourceId() == sourceId) {
                throw fenced();
            }
            SourceRecord next = source.withGoal(SourceRecord.Goal.RUNNING);
            edit.put(next);
            return new Assignment(
                    new Writer(sourceId, next.epoch()),
                    source.spec(),
                    image.cut(sourceId).cut(),
                    image.cut(sourceId).bookmark(),
                    image.tablesOf(sourceId).stream()
                            .map(each -> new Assignment.Captured(each.table(), each.memo()))
                            .toList());
        });
    }

    @Override
    public Orders awaitOrders(Writer writer, Orders known, long waitMillis) {
        return orders(store.await(image -> !orders(image, writer).equals(known), waitMillis), writer);
    }

    private static Orders orders(Image image, Writer writer) {
        SourceRecord source = sourceOf(image, writer);
        Map<Long, Long> recopy = new HashMap<>();
        long idleMillis = LONGEST_IDLE_MILLIS;
        for (TableRecord each : image.tablesOf(source.id())) {
            Slas slas = each.table().slas();
            idleMillis = Math.min(
                    idleMillis, Math.min(slas.hot().toMillis(), slas.warm().toMillis()) / IDLE_CUTS_PER_SLA);
            if (each.recopy()) {
                recopy.put(each.table().id(), each.generationId());
            }
        }
        return new Orders(source.sync(), recopy, idleMillis, Options.copyRate(source.options()));
    }

    @Override
    public Table startCopy(Writer writer, TableName name, TableSchema schema, List<Notice> notices) {
        return takeOut(
                writer,
                name,
                (edit, record) -> record.copying(new Generation(edit.nextId(), withIds(record, schema)), notices));
    }

    @Override
    public Table refuse(Writer writer, TableName name, String error) {
        return takeOut(writer, name, (edit, record) -> record.refused(error));
    }

    private Table takeOut(Writer writer, TableName name, BiFunction<Edit, TableRecord, TableRecord> change) {
        return store.decide(edit -> {
            TableRecord next = change.apply(edit, findOrCreate(edit, sourceOf(edit.before(), writer), name));
            edit.withdraw(next.table());
            edit.put(next);
            return next.table();
        });
    }

    private static TableRecord findOrCreate(Edit edit, SourceRecord source, TableName name) {
        Image image = edit.before();
        Optional<Table> found = image.tablesIn(source.workspace())
                .filter(table -> table.sourceId() == source.id() && table.name().equals(name))
                .findAny();
        if (found.isPresent()) {
            return requireNonNull(image.tables().get(found.get().id()));
        }
        SourceRules.requireSchemaFree(image, source.workspace(), source.name(), name.schema());
        Options options = Options.ofSource(source.options());
        LakeTarget lake = LakeTargets.create(edit, source.workspace(), name, options.layout());
        return TableRecord.of(new Table(
                edit.nextId(), source.id(), name, Table.State.COPYING, options.slas(), lake, null, null, List.of()));
    }

    /** A column that kept its name and type keeps its id. */
    private static TableSchema withIds(TableRecord record, TableSchema schema) {
        Generation present = record.table().generation();
        Map<String, Column> old = new HashMap<>();
        if (present != null) {
            present.schema().columns().forEach(column -> old.put(column.name(), column));
        }
        int lastId = record.lastColumnId();
        List<Column> columns = new ArrayList<>();
        for (Column column : schema.columns()) {
            Column same = old.get(column.name());
            columns.add(
                    same != null && same.type().equals(column.type())
                            ? same
                            : new Column(++lastId, column.name(), column.type()));
        }
        return new TableSchema(columns, schema.key(), schema.keyless());
    }

    @Override
    public void dropTable(Writer writer, long tableId) {
        store.update(edit -> {
            Table table = tableOf(edit.before(), writer, tableId).table();
            // A source's database does not ask. What reads its table then fails, and says why.
            if (edit.before().sourceOf(table).isNative()) {
                Dependencies.requireUnused(
                        edit.before(), Set.of(tableId), table.name().toString());
            }
            edit.remove(table);
        });
    }

    @Override
    public TableSchema evolve(Writer writer, long tableId, TableSchema next) {
        return store.decide(edit -> Alterations.reserveIds(edit, tableOf(edit.before(), writer, tableId), next));
    }

    @Override
    public void rename(Writer writer, Map<Long, TableName> names) {
        store.update(edit -> {
            Map<TableRecord, TableName> renamed = new HashMap<>();
            names.forEach((id, name) -> renamed.put(tableOf(edit.before(), writer, id), name));
            Alterations.rename(edit, sourceOf(edit.before(), writer), renamed);
        });
    }

    @Override
    public void passPolicies(Writer writer, TableName from, TableName to) {
        store.update(
                edit -> AccessEdits.pass(edit, sourceOf(edit.before(), writer).id(), from, to));
    }

    @Override
    public void doubtPolicies(Writer writer, @Nullable TableName missing) {
        store.update(edit -> Doubts.raise(edit, sourceOf(edit.before(), writer).id(), missing));
    }

    @Override
    public void clearDoubts(Writer writer, TableName explained) {
        store.update(edit -> Doubts.clear(edit, sourceOf(edit.before(), writer).id(), explained));
    }

    @Override
    public Generation nextGeneration(Writer writer, long tableId) {
        return store.decide(edit -> {
            TableRecord record = tableOf(edit.before(), writer, tableId);
            Generation next = new Generation(
                    edit.nextId(), requireNonNull(record.table().generation()).schema());
            edit.put(record.withNextGeneration(next.id()));
            return next;
        });
    }

    @Override
    public void describe(Writer writer, long tableId, String memo) {
        store.update(edit -> edit.put(tableOf(edit.before(), writer, tableId).withMemo(memo)));
    }

    @Override
    public void publish(Writer writer, CutStep step) {
        publish(writer, step, edit -> {});
    }

    void publish(Writer writer, CutStep step, Consumer<Edit> alongside) {
        store.update(edit -> {
            alongside.accept(edit);
            CutRecord last = edit.before().cut(sourceOf(edit.before(), writer).id());
            if (step.sequence() != last.cut().sequence() + 1
                    || step.timeMicros() < last.cut().timeMicros()) {
                throw new IllegalStateException("cut " + step.sequence() + " does not follow cut "
                        + last.cut().sequence());
            }
            Map<Long, TablePoint> points = new HashMap<>(last.cut().tables());
            step.changed().forEach((id, point) -> {
                TablePoint old = points.put(id, point);
                Alteration alteration = step.altered().get(id);
                TableRecord record = tableOf(edit.before(), writer, id);
                if (alteration != null) {
                    record = Alterations.apply(record, alteration);
                    edit.put(record);
                    edit.urgent();
                }
                if (old == null || old.generation() != point.generation()) {
                    enter(edit, record, point.generation(), step.timeMicros());
                } else if (point.offset() < old.offset()
                        || Integer.signum(point.revision() - old.revision()) != (alteration == null ? 0 : 1)) {
                    throw new IllegalStateException("table " + id + " cannot go from " + old + " to " + point);
                }
            });
            edit.ended(step.ended());
            Cut cut = new Cut(step.sequence(), step.position(), step.timeMicros(), points);
            edit.put(writer.sourceId(), new CutRecord(cut, Math.max(last.synced(), step.synced()), step.bookmark()));
        });
        vitals.recover(writer.sourceId());
    }

    private static void enter(Edit edit, TableRecord record, long generation, long timeMicros) {
        boolean copied = record.table().state() == Table.State.COPYING && generation == record.generationId();
        if (!copied && generation != record.nextGeneration()) {
            throw new IllegalStateException("generation " + generation + " was not given to "
                    + record.table().name());
        }
        edit.put(record.live(
                new Generation(
                        generation, requireNonNull(record.table().generation()).schema()),
                timeMicros));
        edit.urgent();
    }

    @Override
    public void reportProgress(Writer writer, Progress progress) {
        vitals.progressed(sourceOf(store.image(), writer).id(), progress);
    }

    @Override
    public void reportFailure(Writer writer, String error) {
        vitals.fail(sourceOf(store.image(), writer).id(), error);
    }

    private static SourceRecord sourceOf(Image image, Writer writer) {
        SourceRecord source = image.sources().get(writer.sourceId());
        if (source == null || source.epoch() != writer.epoch()) {
            throw fenced();
        }
        return source;
    }

    private static TableRecord tableOf(Image image, Writer writer, long tableId) {
        long sourceId = sourceOf(image, writer).id();
        TableRecord record = image.tables().get(tableId);
        if (record == null || record.table().sourceId() != sourceId) {
            throw new IllegalStateException("source " + sourceId + " has no table " + tableId);
        }
        return record;
    }

    private static StreamhouseException fenced() {
        return new StreamhouseException(
                ErrorCode.WRITER_FENCED,
                "The source is paused or dropped, or has a newer writer",
                "Nothing needs doing.");
    }
}

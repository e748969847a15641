package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteProgress;
import io.streamhouse.catalog.write.WriteRequest;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.write.BatchRows;
import io.streamhouse.sql.write.Changes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Applies the batches of named writers, each once and as one transaction. Safe to share between threads. */
final class BatchWrites {
    private static final int LONGEST_NAME = 200;

    private final Catalog catalog;
    private final NativeTables tables;
    private final Map<Long, Long> completeMicros = new ConcurrentHashMap<>();

    BatchWrites(Catalog catalog, NativeTables tables) {
        this.catalog = catalog;
        this.tables = tables;
    }

    WriteProgress open(Session session, WriteRequest request) {
        if (request.writer().isEmpty() || request.writer().length() > LONGEST_NAME) {
            throw invalid("A writer's name must have 1 to " + LONGEST_NAME + " characters");
        }
        completeMicros.keySet().retainAll(image().tables().keySet());
        Cancellation never = new Cancellation();
        return with(session, request, never, target -> {
            BatchRows.columns(target.definition(), request.target(), isView(target));
            WriterLedger.Entry entry = entry(target.table(), request).opened();
            target.writer().note(storing(entry), never);
            return progress(target.table(), entry);
        });
    }

    WriteProgress write(Session session, WriteRequest request, RowFrames.Reader rows, Cancellation cancellation) {
        WriteBatch batch = request.batch();
        if (batch.bookmark() != null && batch.bookmark().length() > WriteBatch.LONGEST_BOOKMARK) {
            throw invalid("A bookmark may have " + WriteBatch.LONGEST_BOOKMARK + " characters");
        }
        return requireNewest(request, with(session, request, cancellation, target -> {
            WriterLedger.Entry entry = entry(target.table(), request);
            if (entry.epoch() != request.epoch() || entry.epoch() == 0 || batch.sequence() <= entry.sequence()) {
                return progress(target.table(), entry);
            }
            if (batch.sequence() != entry.sequence() + 1) {
                throw invalid("Batch " + batch.sequence() + " does not follow batch " + entry.sequence());
            }
            apply(session, target, request, rows, micros -> storing(entry.after(batch, micros)), cancellation);
            reached(target.table(), batch);
            return progress(target.table(), entry(target.table(), request));
        }));
    }

    private void apply(
            Session session,
            Target target,
            WriteRequest request,
            RowFrames.Reader rows,
            LongFunction<UnaryOperator<WriterLedger>> progress,
            Cancellation cancellation) {
        WriteBatch batch = request.batch();
        try (Changes changes = tables.changes(session, target.definition(), cancellation)) {
            BatchRows gathering = new BatchRows(target.definition(), request.target(), isView(target), changes);
            if (batch.rewindTo() != null && !batch.overwrite()) {
                gathering.rewind(target.stored(), batch.rewindTo(), point(target.table()));
            }
            gathering.addAll(rows);
            changes.check(batch.overwrite() ? null : target.stored());
            if (batch.overwrite() && target.stored() != null) {
                target.writer().replace(target.table(), changes, progress, cancellation);
            } else {
                target.writer().write(target.table(), changes, progress, cancellation);
            }
        }
    }

    private boolean isView(Target target) {
        return image().keeper(target.table().id())
                .filter(keeper -> keeper.kind() == ContinuousObject.Kind.MATERIALIZED_VIEW)
                .isPresent();
    }

    /** Takes no lock, since it changes nothing that is stored. */
    WriteProgress reach(Session session, WriteRequest request) {
        Table table = table(session, request.target());
        tables.names().require(session, reference(table));
        catalog.guard().require(catalog.guard().rights(session.principal()), Privilege.INSERT, table);
        catalog.objects().requireWritable(session.principal(), table);
        WriteProgress progress = requireNewest(request, progress(table, entry(table, request)));
        reached(table, request.batch());
        return progress;
    }

    private void reached(Table table, WriteBatch batch) {
        completeMicros.compute(table.id(), (id, old) -> batch.completeMicros());
    }

    OptionalLong completeMicros(long tableId) {
        Long known = completeMicros.get(tableId);
        TableRecord record = image().tables().get(tableId);
        if (known != null || record == null) {
            return known == null ? OptionalLong.empty() : OptionalLong.of(known);
        }
        return times(record.table(), WriterLedger.Entry::completeMicros).max();
    }

    OptionalLong firstMicros(Table table) {
        return times(table, WriterLedger.Entry::firstMicros).min();
    }

    private LongStream times(Table table, Function<WriterLedger.Entry, @Nullable Long> time) {
        return ledger(table).writers().stream()
                .filter(each -> each.tableId() == table.id())
                .map(time)
                .filter(Objects::nonNull)
                .mapToLong(Long::longValue);
    }

    private WriteProgress with(
            Session session, WriteRequest request, Cancellation cancellation, Function<Target, WriteProgress> work) {
        Table table = table(session, request.target());
        // A batch may replace and delete rows by their keys, or take the table back.
        boolean appends = table.generation() != null
                && table.generation().schema().keyless()
                && !request.batch().overwrite()
                && request.batch().rewindTo() == null;
        Set<Privilege> needed =
                appends ? Set.of(Privilege.INSERT) : Set.of(Privilege.INSERT, Privilege.UPDATE, Privilege.DELETE);
        return tables.with(session, reference(table), needed, cancellation, target -> {
            if (target.table().id() != table.id()) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE, table.name() + " has just been renamed", "Send the batch again.");
            }
            return work.apply(target);
        });
    }

    private Table table(Session session, WriteTarget target) {
        Image image = image();
        TableRecord record = image.tables().get(target.tableId());
        if (record == null
                || !image.sourceOf(record.table())
                        .workspace()
                        .equals(session.principal().workspace())
                || !catalog.guard().rights(session.principal()).sees(record.table())) {
            catalog.guard()
                    .noteHidden(
                            session.principal(),
                            name -> record != null && name.equals(record.table().name()));
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND,
                    target.name() + " has been dropped since the job was planned",
                    "Nothing was written. Start the job again.");
        }
        return record.table();
    }

    private static TableReference reference(Table table) {
        return new TableReference(table.name().schema(), table.name().table());
    }

    private static WriteProgress requireNewest(WriteRequest request, WriteProgress progress) {
        if (progress.epoch() != request.epoch() || progress.epoch() == 0) {
            throw new StreamhouseException(
                    ErrorCode.WRITER_FENCED,
                    "The writer " + request.writer() + " of " + request.target().name()
                            + (progress.epoch() == 0 ? " is not known" : " has been opened again elsewhere"),
                    "Nothing was written. Run one job under each writer's name.");
        }
        return progress;
    }

    private UnaryOperator<WriterLedger> storing(WriterLedger.Entry entry) {
        return ledger -> ledger.with(entry, image().tables()::containsKey);
    }

    private WriterLedger ledger(Table table) {
        return WriterLedger.read(image().cut(table.sourceId()).bookmark());
    }

    private WriterLedger.Entry entry(Table table, WriteRequest request) {
        return ledger(table)
                .find(table.id(), request.writer())
                .orElseGet(() -> WriterLedger.Entry.first(table.id(), request.writer()));
    }

    private WriteProgress progress(Table table, WriterLedger.Entry entry) {
        TablePoint point = point(table);
        return new WriteProgress(
                entry.epoch(),
                entry.sequence(),
                entry.bookmark(),
                entry.completeMicros(),
                new WriteBatch.Point(point.generation(), point.offset()));
    }

    private TablePoint point(Table table) {
        return image().cut(table.sourceId()).cut().tables().getOrDefault(table.id(), new TablePoint(0, 0, List.of()));
    }

    private Image image() {
        return catalog.store().image();
    }

    private static StreamhouseException invalid(String message) {
        return new StreamhouseException(ErrorCode.INVALID_REQUEST, message, "Nothing was written.");
    }
}

package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.RowsRequest;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Ask;
import io.streamhouse.storage.lake.LakeScan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Read plans as the splits that Flink and Trino read. Safe to share between threads. */
public final class Scans {
    private static final FileSplit.Field INITIAL = new FileSplit.Field(null, null);

    private final SqlService.Storage storage;
    private final Requests requests;
    private final Supplier<Engine> engine;

    Scans(SqlService.Storage storage, Requests requests, Supplier<Engine> engine) {
        this.storage = storage;
        this.requests = requests;
        this.engine = engine;
    }

    /** The table that the reading names, if it asks for its present rows: not its past, and not a system table. */
    public @Nullable ReadPlan present(Principal principal, Reading reading) {
        try (QueryPlan plan = planPresent(principal, reading)) {
            return plan == null ? null : plan.tables().get(0);
        }
    }

    /** The principal's policy on the table, if the reading asks for its present rows. */
    public Policy policy(Principal principal, Reading reading) {
        try (QueryPlan plan = planPresent(principal, reading)) {
            return plan == null
                    ? Policy.NONE
                    : plan.policy(
                            plan.tables().get(0).table(), plan.tables().get(0).schema());
        }
    }

    /** The table's name without {@code $history} or {@code $changes}. */
    public String stem(Principal principal, Reading reading) {
        TableReference written = reference(reading);
        return HistoryBinder.suffixOf(storage.catalog(), session(principal, reading), written)
                .strip(written)
                .table();
    }

    /** All the columns that the reading gives. */
    public List<Column> columns(Principal principal, Reading reading) {
        Session session = session(principal, reading);
        if (Binder.isSystem(session, reference(reading))) {
            // Also when a time is given: Flink tries a schema's name as a table of sys, and goes on only if that is not
            // found.
            SystemTable table = requests.systemTable(storage.catalog(), principal, SqlText.fold(reading.table()));
            if (reading.asOfMicros() == null) {
                return table.columns();
            }
        }
        ReadPlan plan = present(principal, reading);
        if (plan != null) {
            return plan.schema().visibleColumns();
        }
        Request request = new Request("", principal, new Cancellation());
        try (Execution query = engine.get().open(session, ScanQuery.everything(reading), request, false)) {
            List<Column> columns = new ArrayList<>();
            query.columns()
                    .forEach(field ->
                            columns.add(new Column(columns.size() + 1, field.name(), DataType.parse(field.type()))));
            return columns;
        }
    }

    /** The past, and a table under a policy, are read by the server, since no file holds them as they are asked for. */
    public ScanPlan plan(Principal principal, ScanRequest request, Cancellation cancellation) {
        Reading reading = request.reading();
        if (reading.moment() == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "A scan cannot be split without a moment", "Hold one first.");
        }
        ReadPlan plan = present(principal, reading);
        List<Column> columns = chosen(
                request,
                plan == null ? columns(principal, reading) : plan.schema().visibleColumns());
        LakeSnapshot snapshot = plan == null ? null : plan.lake();
        if (plan == null || snapshot == null || policy(principal, reading).restricts()) {
            return new ScanPlan(columns, List.of(), RowSplit.whole(request));
        }
        LakeScan scan = storage.lake().scan(plan.table().lake(), snapshot);
        ReadPlan.Tail tail = plan.tail();
        boolean hasTail = tail != null && tail.from() < tail.to().offset();
        Map<String, RoaringBitmap> replaced =
                hasTail ? replaced(principal, request, plan.schema(), cancellation) : Map.of();
        List<FileSplit.Field> fields = columns.stream()
                .map(column -> field(column, snapshot.schema(), scan))
                .toList();
        List<FileSplit> files = new ArrayList<>();
        for (LakeScan.DataFile file : scan.files()) {
            RoaringBitmap gone =
                    RoaringBitmap.or(file.deleted(), replaced.getOrDefault(file.location(), new RoaringBitmap()));
            if (gone.getLongCardinality() < file.rows()) {
                ByteBuffer bytes = ByteBuffer.allocate(gone.serializedSizeInBytes());
                gone.serialize(bytes);
                files.add(new FileSplit(file.location(), file.bytes(), file.rows(), bytes.array(), fields));
            }
        }
        return new ScanPlan(columns, files, hasTail ? new RowSplit(request, true) : null);
    }

    /** Gives a split's rows, with values as {@link DataType} describes. A query worker is held meanwhile, with no time limit. */
    public void rows(
            Principal principal, RowsRequest asked, Cancellation cancellation, Consumer<@Nullable Object[]> rows) {
        ScanRequest scan = asked.split().request();
        Reading reading = scan.reading();
        List<Column> all = columns(principal, reading);
        requireTypes(asked, chosen(scan, all).stream().map(Column::type).toList());
        Session session = session(principal, reading);
        Statement.Query text = ScanQuery.of(scan, all);
        Request request = new Request("", principal, cancellation);
        try (Execution query = asked.split().tailOnly()
                ? engine.get().open(session, reference(reading), Binder.Part.TAIL, text, request)
                : engine.get().open(session, text, request, true)) {
            // Without a moment, the columns may have changed since they were looked at.
            requireTypes(
                    asked,
                    query.columns().stream()
                            .limit(scan.columns().size())
                            .map(field -> DataType.parse(field.type()))
                            .toList());
            for (@Nullable Object[] row = query.nextStored(asked.types());
                    row != null;
                    row = query.nextStored(asked.types())) {
                rows.accept(row);
            }
        }
    }

    private static void requireTypes(RowsRequest asked, List<DataType> types) {
        if (!types.equals(asked.types())) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "The types of the columns of "
                            + reference(asked.split().request().reading())
                            + " have changed since the query was planned",
                    "Run the query again.");
        }
    }

    /** By the location of each file, the rows that the tail replaces and whose keys the scan can match. */
    private Map<String, RoaringBitmap> replaced(
            Principal principal, ScanRequest scan, TableSchema schema, Cancellation cancellation) {
        Reading reading = scan.reading();
        Map<String, RoaringBitmap> replaced = new HashMap<>();
        Request request = new Request("", principal, cancellation);
        try (Execution query = engine.get()
                .open(
                        session(principal, reading),
                        reference(reading),
                        Binder.Part.REPLACED,
                        ScanQuery.replaced(scan, schema),
                        request)) {
            for (@Nullable Object[] row = query.next(); row != null; row = query.next()) {
                replaced.computeIfAbsent((String) requireNonNull(row[0]), file -> new RoaringBitmap())
                        .add(((Number) requireNonNull(row[1])).intValue());
            }
        }
        return replaced;
    }

    private @Nullable QueryPlan planPresent(Principal principal, Reading reading) {
        Session session = session(principal, reading);
        TableReference reference = reference(reading);
        if (reading.asOfMicros() != null
                || Binder.isSystem(session, reference)
                || HistoryBinder.suffixOf(storage.catalog(), session, reference) != Ask.Suffix.NONE) {
            return null;
        }
        return storage.catalog().planWithPolicies(session, List.of(reference), List.of());
    }

    private static FileSplit.Field field(Column column, TableSchema stored, LakeScan scan) {
        int place = stored.indexOf(column.id());
        if (place < 0) {
            return INITIAL;
        }
        List<Integer> ids = scan.fieldIds();
        return ids == null
                ? new FileSplit.Field(null, scan.fileColumns().get(place))
                : new FileSplit.Field(ids.get(place), null);
    }

    private static List<Column> chosen(ScanRequest request, List<Column> all) {
        return request.columns().stream()
                .map(name -> ScanQuery.find(name, all, request.reading()))
                .toList();
    }

    private static Session session(Principal principal, Reading reading) {
        return Session.of(principal).withMoment(reading.moment());
    }

    private static TableReference reference(Reading reading) {
        return new TableReference(reading.schema(), reading.table());
    }
}

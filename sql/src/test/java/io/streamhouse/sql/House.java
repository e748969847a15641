package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.RowsRequest;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.storage.file.FileCache;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.lake.LakeReader;
import io.streamhouse.storage.lake.LakeScan;
import io.streamhouse.storage.row.Version;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** A catalog, a lake and a hot tier for tests. A test says which plan each table has. */
final class House implements ReadCatalog, LakeReader, FileCache, AutoCloseable {
    static final Principal ADMIN = new Principal("admin", "default");
    static final Session SHOP = new Session(ADMIN, "shop", null, null);

    final MemoryHotStore hot = new MemoryHotStore();
    final AtomicInteger held = new AtomicInteger();
    final AtomicInteger planCalls = new AtomicInteger();
    final Path lakeDirectory;
    final SqlService sql;
    volatile CommandRunner commands = (session, command, cancellation) -> Result.empty();

    volatile Policy policy = Policy.NONE;
    private final Map<TableName, ReadPlan> plans = new ConcurrentHashMap<>();
    private final Map<Long, Supplier<HistoryPlan>> histories = new ConcurrentHashMap<>();
    private final Map<Long, LakeScan> scans = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final Connection plain;

    /** Without mirrors, since most tests give a generation lake files that its log does not explain. */
    House(Path directory, SqlLimits limits) throws IOException, SQLException {
        this(directory, limits, 0);
    }

    House(Path directory, SqlLimits limits, long mirrorBytes) throws IOException, SQLException {
        lakeDirectory = Files.createDirectories(directory.resolve("it's the lake"));
        plain = DriverManager.getConnection("jdbc:duckdb:");
        Database.execute(plain, "SET TimeZone = 'UTC'");
        sql = new SqlService(
                new SqlService.Storage(this, hot, this, this, directory.resolve("scratch"), List.of(lakeDirectory)),
                (session, command, cancellation) -> commands.run(session, command, cancellation),
                limits.withMirrors(mirrorBytes));
    }

    /** Columns are written as {@code name TYPE}; the first few are the key. */
    Generation generation(int keyColumns, String... columns) {
        List<Column> parsed = new ArrayList<>();
        for (String column : columns) {
            int space = column.lastIndexOf(' ');
            parsed.add(new Column(
                    parsed.size() + 1, column.substring(0, space), DataType.parse(column.substring(space + 1))));
        }
        List<Integer> key = IntStream.range(0, keyColumns).boxed().toList();
        Generation generation = new Generation(ids.incrementAndGet(), new TableSchema(parsed, key));
        hot.create(generation);
        return generation;
    }

    /** Writes a query's rows to a Parquet file, with a DuckDB that is not the one under test. */
    LakeScan.DataFile file(Generation generation, String query, int... deleted) throws SQLException, IOException {
        Path path = Files.createDirectories(lakeDirectory.resolve("id=0")).resolve(ids.incrementAndGet() + ".parquet");
        List<Column> columns = generation.schema().columns();
        String casts = IntStream.range(0, columns.size())
                .mapToObj(at ->
                        "CAST(#" + (at + 1) + " AS " + columns.get(at).type().sql() + ") AS "
                                + SqlText.name(columns.get(at).name()))
                .collect(Collectors.joining(", "));
        Database.execute(
                plain, "COPY (SELECT " + casts + " FROM (" + query + ")) TO " + SqlText.string(path.toString()));
        try (PreparedStatement count = plain.prepareStatement("SELECT count(*) FROM (" + query + ")");
                ResultSet rows = count.executeQuery()) {
            rows.next();
            return new LakeScan.DataFile(
                    path.toString(), rows.getLong(1), Files.size(path), RoaringBitmap.bitmapOf(deleted));
        }
    }

    LakeSnapshot snapshot(Generation generation, long offset, List<LakeScan.DataFile> files) {
        List<String> names =
                generation.schema().columns().stream().map(Column::name).toList();
        return snapshot(generation, offset, new LakeScan(names, files));
    }

    LakeSnapshot snapshot(Generation generation, long offset, LakeScan scan) {
        long id = ids.incrementAndGet();
        scans.put(id, scan);
        return new LakeSnapshot(
                id,
                new TableCut(7, 0, 0, generation.id(), offset),
                generation.schema(),
                0,
                0,
                scan.files().size(),
                0);
    }

    void upsert(Generation generation, long position, Object... row) {
        hot.table(generation).writer().upsert(new Version(row, position, position, 1, false));
    }

    void delete(Generation generation, long position, Object... key) {
        Object[] row = Arrays.copyOf(key, generation.schema().columns().size());
        hot.table(generation).writer().upsert(new Version(row, position, position, 1, true));
        hot.table(generation).writer().delete(row);
    }

    /** Makes the name read the snapshot and all of the log after it. */
    void pin(String name, Generation generation, LakeSnapshot lake, long position) {
        pin(
                name,
                generation,
                lake,
                new TablePoint(generation.id(), hot.table(generation).endOffset(), List.of()),
                position);
    }

    /** Without a point, the name reads the lake alone. */
    void pin(String name, Generation generation, LakeSnapshot lake, TablePoint to, long position) {
        TableName parsed = new TableName(name.split("\\.")[0], name.split("\\.")[1]);
        LakeTarget target = new LakeTarget(generation.id(), "folder", LakeLayout.DEFAULT);
        Table table = new Table(
                generation.id(), 1, parsed, Table.State.LIVE, Slas.DEFAULT, target, generation, null, List.of());
        ReadPlan.Tail tail = to == null
                ? null
                : new ReadPlan.Tail(generation, lake == null ? 0 : lake.cut().offset(), to, position);
        plans.put(
                parsed,
                new ReadPlan(table, generation.schema(), to == null ? Tier.WARM : Tier.HOT, lake, tail, position));
    }

    /** What the name reads. */
    ReadPlan pinned(String name) {
        return find(SHOP, new TableReference(name.split("\\.")[0], name.split("\\.")[1]));
    }

    /** Gives a pinned table a history, which is asked for anew by each request. */
    void remember(Table table, Supplier<HistoryPlan> history) {
        histories.put(table.id(), history);
    }

    Answer open(String script) {
        return sql.execute(SHOP, script, null, new Cancellation());
    }

    /** Each row as the text of a list. */
    List<String> rows(String script) {
        try (Answer answer = open(script)) {
            return rows(answer.result());
        }
    }

    static List<String> rows(Result result) {
        List<String> rows = new ArrayList<>();
        for (Object[] row = result.next(); row != null; row = result.next()) {
            rows.add(text(Arrays.asList(row)));
        }
        return rows;
    }

    /** The rows of some columns as an engine gathers them, from the files and the server, sorted. */
    List<String> splitRows(String table, List<String> columns, Condition... conditions)
            throws SQLException, IOException {
        ScanRequest request =
                new ScanRequest(new Reading("shop", table, "any", null), columns, List.of(conditions), null);
        ScanPlan plan = sql.scans().plan(ADMIN, request, new Cancellation());
        List<String> rows = new ArrayList<>();
        for (FileSplit file : plan.files()) {
            RoaringBitmap deleted = new RoaringBitmap();
            deleted.deserialize(ByteBuffer.wrap(file.deleted()));
            String names = file.fields().stream()
                    .map(field -> SqlText.name(field.name()))
                    .collect(Collectors.joining(", "));
            try (PreparedStatement read = plain.prepareStatement("SELECT " + names + " FROM read_parquet("
                            + SqlText.string(file.location()) + ", hive_partitioning = false)");
                    ResultSet found = read.executeQuery()) {
                for (int number = 0; found.next(); number++) {
                    List<Object> row = new ArrayList<>();
                    for (int column = 1; column <= columns.size(); column++) {
                        row.add(found.getObject(column));
                    }
                    if (!deleted.contains(number)) {
                        rows.add(text(row));
                    }
                }
            }
        }
        if (plan.rest() != null) {
            rows.addAll(
                    rows(plan.rest(), plan.columns().stream().map(Column::type).toList()));
        }
        return rows.stream().sorted().toList();
    }

    List<String> rows(RowSplit split, List<DataType> types) {
        List<String> rows = new ArrayList<>();
        sql.scans()
                .rows(
                        ADMIN,
                        new RowsRequest(split, types),
                        new Cancellation(),
                        row -> rows.add(text(Arrays.asList(row))));
        return rows;
    }

    boolean isMirrored(String table) {
        return rows("EXPLAIN FROM " + table).toString().contains("mirror:");
    }

    /** Each look counts as a scan, and so asks for one. */
    void awaitMirror(String table) throws InterruptedException {
        for (int look = 0; !isMirrored(table); look++) {
            assertThat(look).as("looks for a mirror of " + table).isLessThan(5_000);
            Thread.sleep(5);
        }
    }

    StreamhouseException failure(String script) {
        return org.assertj.core.api.Assertions.catchThrowableOfType(StreamhouseException.class, () -> rows(script));
    }

    static String text(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(House::text).toList().toString();
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof byte[] bytes ? "x" + HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }

    @Override
    public QueryPlan plan(Session session, List<TableReference> references, List<HistoryRequest> requests) {
        planCalls.incrementAndGet();
        List<ReadPlan> found =
                references.stream().map(each -> find(session, each)).toList();
        List<HistoryPlan> asked =
                requests.stream().map(request -> history(session, request)).toList();
        held.incrementAndGet();
        return new QueryPlan() {
            @Override
            public List<HistoryPlan> histories() {
                return asked;
            }

            @Override
            public List<ReadPlan> tables() {
                return found;
            }

            @Override
            public Policy policy(Table table, TableSchema schema) {
                return policy;
            }

            @Override
            public void close() {
                held.decrementAndGet();
            }
        };
    }

    private HistoryPlan history(Session session, HistoryRequest request) {
        HistoryPlan plan = histories.get(table(session, request.table()).id()).get();
        if (request.fromMicros() != null) {
            plan.kept().require(plan.table().name(), request.fromMicros(), request.toMicros());
        }
        return plan;
    }

    private ReadPlan find(Session session, TableReference reference) {
        TableName name =
                new TableName(reference.schema() == null ? session.schema() : reference.schema(), reference.table());
        return Optional.ofNullable(plans.get(name))
                .or(() -> plans.values().stream()
                        .filter(plan -> plan.table().name().toString().equalsIgnoreCase(name.toString()))
                        .findFirst())
                .orElseThrow(() -> new StreamhouseException(ErrorCode.TABLE_NOT_FOUND, "No table " + name, "Look."));
    }

    @Override
    public List<Table> tables(Principal principal) {
        return plans.values().stream()
                .map(ReadPlan::table)
                .sorted(Comparator.comparing(table -> table.name().toString()))
                .toList();
    }

    @Override
    public Table table(Session session, TableReference reference) {
        return find(session, reference).table();
    }

    @Override
    public SystemTable systemTable(Principal principal, String name) {
        if (!systemTableNames().contains(name)) {
            throw new StreamhouseException(ErrorCode.TABLE_NOT_FOUND, "No system table " + name, "Look.");
        }
        return new SystemTable(
                List.of(new Column(1, "name", Primitive.VARCHAR), new Column(2, "error", Primitive.VARCHAR)),
                Collections.singletonList(new Object[] {"shop", null}));
    }

    @Override
    public List<String> systemTableNames() {
        return List.of("sources");
    }

    @Override
    public LakeScan scan(LakeTarget target, LakeSnapshot snapshot) {
        return scans.get(snapshot.id());
    }

    @Override
    public Lease lease(List<LakeScan.DataFile> files) {
        held.incrementAndGet();
        return new Lease() {
            @Override
            public List<Path> paths() {
                return files.stream().map(file -> Path.of(file.location())).toList();
            }

            @Override
            public void close() {
                held.decrementAndGet();
            }
        };
    }

    @Override
    public void close() throws SQLException {
        sql.close();
        plain.close();
        assertThat(held).as("plans and leases left open").hasValue(0);
    }
}

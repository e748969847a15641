package io.streamhouse.sql;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.LakeScan;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;

/** A lake snapshot arranged for DuckDB: its files in a few groups, each with one bitmap of its deleted rows. */
final class LakeFiles {
    /** May be asked for like one of the table's own columns. */
    static final Column COMMIT_TIME =
            new Column(LakeScan.COMMIT_TIME_FIELD_ID, LakeScan.COMMIT_TIME_COLUMN, DataType.Primitive.BIGINT);

    /** A file this large is scanned alone, which saves looking up its place in a shared bitmap for every row. */
    private static final long LARGE_FILE_ROWS = 250_000;

    private static final int MAX_LONE_FILES = 8;
    private static final long MAX_GROUP_ROWS = 1L << 28;
    private static final Set<String> VIRTUAL_COLUMNS = Set.of("file_row_number", "file_index");

    /** A file's rows from one number up to, but without, another. */
    record Span(long from, long to) {}

    private final TableSchema schema;
    private final @Nullable List<Integer> fieldIds;
    private final List<String> fileColumns;
    private final List<LakeScan.DataFile> files;
    private final List<Group> groups = new ArrayList<>();
    private final long rows;
    private final long deletedRows;

    LakeFiles(LakeScan scan, TableSchema schema) {
        this.schema = schema;
        fieldIds = scan.fieldIds();
        fileColumns = scan.fileColumns();
        files = scan.files();
        rows = files.stream().mapToLong(LakeScan.DataFile::rows).sum();
        deletedRows = files.stream()
                .mapToLong(file -> file.deleted().getLongCardinality())
                .sum();
        Group clean = new Group();
        Group shared = new Group();
        groups.addAll(List.of(clean, shared));
        int lone = 0;
        for (int index = 0; index < files.size(); index++) {
            LakeScan.DataFile file = files.get(index);
            Group group = shared;
            if (file.deleted().isEmpty()) {
                group = clean;
            } else if (file.deleted().getLongCardinality() == file.rows()) {
                continue;
            } else if (file.rows() >= LARGE_FILE_ROWS && lone++ < MAX_LONE_FILES) {
                group = new Group();
                groups.add(group);
            } else if (shared.rows + file.rows() > MAX_GROUP_ROWS) {
                shared = new Group();
                group = shared;
                groups.add(group);
            }
            group.add(index, file.rows());
        }
        groups.stream().filter(group -> !group.equals(clean)).forEach(Group::markDeleted);
        groups.removeIf(group -> group.members.isEmpty());
    }

    List<LakeScan.DataFile> files() {
        return files;
    }

    long rows() {
        return rows;
    }

    long deletedRows() {
        return deletedRows;
    }

    boolean hasLiveRows() {
        return !groups.isEmpty();
    }

    /** Roughly the heap that this takes. */
    int weightBytes() {
        long bitmaps = groups.stream().mapToLong(group -> group.deleted.length).sum();
        return (int) Math.min(Integer.MAX_VALUE, bitmaps + 2 * deletedRows + 512L * (files.size() + 1));
    }

    /** A query for the live rows, with stored columns, given the local path of each file. The columns are those of
     * the snapshot's schema or of one that it evolved to.
     *
     * @param only if given, no more than these rows are read, and only of these files
     */
    String liveRows(List<Column> columns, @Nullable Map<Path, Span> only, List<Path> paths, Worker worker)
            throws SQLException {
        return liveRows(columns, only == null ? groups : narrowed(only, paths), group -> "", paths, worker);
    }

    /** The same with one more column, {@code place}: the index of the row's file in its upper 32 bits, and its number there. */
    String placedRows(List<Column> columns, List<Path> paths, Worker worker) throws SQLException {
        return liveRows(
                columns,
                groups,
                group -> ", (CAST(" + group.members
                        + "[CAST(file_index AS BIGINT) + 1] AS BIGINT) << 32) + file_row_number AS place",
                paths,
                worker);
    }

    private String liveRows(
            List<Column> columns, List<Group> read, Function<Group, String> more, List<Path> paths, Worker worker)
            throws SQLException {
        List<String> stored = new ArrayList<>(fileColumns);
        stored.add(LakeScan.COMMIT_TIME_COLUMN);
        List<String> sources = stored.stream().map(SqlText::name).toList();
        String renaming = "";
        if (fieldIds != null) {
            sources = Stream.concat(fieldIds.stream().map(id -> "f" + id), Stream.of(LakeScan.COMMIT_TIME_COLUMN))
                    .toList();
        } else if (fileColumns.stream().map(SqlText::fold).anyMatch(VIRTUAL_COLUMNS::contains)) {
            // A column of that name hides DuckDB's own, unless every column is renamed by its position.
            List<String> inFile = columnsOf(paths.get(groups.get(0).members.get(0)), worker);
            sources = stored.stream().map(name -> "f" + inFile.indexOf(name)).toList();
            renaming = IntStream.range(0, inFile.size())
                    .mapToObj(index -> "f" + index)
                    .collect(Collectors.joining(", ", " AS renamed(", ")"));
        }
        StringJoiner selection = new StringJoiner(", ", "SELECT ", "");
        for (int index = 0; index < columns.size(); index++) {
            Column column = columns.get(index);
            int place = column.equals(COMMIT_TIME) ? fileColumns.size() : schema.indexOf(column.id());
            selection.add((place < 0 ? initial(column, worker) : value(sources.get(place), column.type())) + " AS "
                    + StoredRows.column(index));
        }
        StringJoiner union = new StringJoiner(" UNION ALL ");
        for (Group group : read) {
            union.add(selection + more.apply(group) + " FROM "
                    + read(group.members.stream().map(paths::get).toList(), byId(group)) + renaming + " WHERE "
                    + group.condition + group.filter(worker));
        }
        return union.toString();
    }

    /** A condition on DuckDB's listing of a file's footer, which holds for the column at this place of the schema. */
    String inFooter(int place) {
        return fieldIds == null
                ? "path_in_schema = " + SqlText.string(fileColumns.get(place))
                : "field_id = " + fieldIds.get(place);
    }

    /** One group for the files that are read whole, and one for each of the others. There is always one, which gives the columns. */
    private List<Group> narrowed(Map<Path, Span> only, List<Path> paths) {
        Group whole = new Group();
        List<Group> narrowed = new ArrayList<>(List.of(whole));
        for (int index = 0; index < files.size(); index++) {
            Span span = only.get(paths.get(index).toAbsolutePath());
            long fileRows = files.get(index).rows();
            if (span != null && span.to() - span.from() == fileRows && whole.rows + fileRows <= MAX_GROUP_ROWS) {
                whole.add(index, fileRows);
            } else if (span != null) {
                narrowed.add(part(index, span));
            }
        }
        narrowed.removeIf(group -> group.members.isEmpty());
        narrowed.stream()
                .filter(group -> group.members.stream()
                        .anyMatch(file -> !files.get(file).deleted().isEmpty()))
                .forEach(Group::markDeleted);
        return narrowed.isEmpty() ? List.of(part(0, new Span(0, 0))) : narrowed;
    }

    private Group part(int file, Span span) {
        Group group = new Group();
        group.add(file, files.get(file).rows());
        group.condition = "file_row_number >= " + span.from() + " AND file_row_number < " + span.to();
        return group;
    }

    /**
     * DuckDB 1.5 skips rows that match: it probes Bloom filters with a blob's escaped text and with only one of the two
     * zeros, and statistics leave NaN out. An operation that changes no value keeps conditions away from both.
     */
    private static String value(String source, DataType type) {
        String cast = "CAST(" + source + " AS " + type.sql() + ")";
        if (type == DataType.Primitive.BLOB) {
            return cast + " || CAST('' AS BLOB)";
        }
        return type == DataType.Primitive.REAL || type == DataType.Primitive.DOUBLE ? cast + " * 1" : cast;
    }

    static String initial(Column column, Worker worker) throws SQLException {
        return column.initial() == null
                ? "CAST(NULL AS " + column.type().sql() + ")"
                : "(" + worker.rows(List.of(column), Collections.singletonList(new Object[] {column.initialValue()}))
                        + ")";
    }

    private static String read(List<Path> paths, String options) {
        return "read_parquet(" + SqlText.paths(paths) + ", hive_partitioning = false" + options + ")";
    }

    /** Used only where it must be, since DuckDB then plans without the files' statistics. */
    private String byId(Group group) {
        if (fieldIds == null) {
            return "";
        }
        StringJoiner fields =
                new StringJoiner(", ", ", explicit_cardinality = " + group.rows + ", schema = MAP {", "}");
        for (int index = 0; index < fieldIds.size(); index++) {
            fields.add(field(
                    fieldIds.get(index),
                    "f" + fieldIds.get(index),
                    schema.columns().get(index).type()));
        }
        return fields.add(field(LakeScan.COMMIT_TIME_FIELD_ID, LakeScan.COMMIT_TIME_COLUMN, DataType.Primitive.BIGINT))
                .toString();
    }

    private static String field(int id, String name, DataType type) {
        return id + ": {name: '" + name + "', type: '" + type.sql() + "', default_value: NULL}";
    }

    private static List<String> columnsOf(Path file, Worker worker) throws SQLException {
        try (PreparedStatement query = worker.connection().prepareStatement("FROM " + read(List.of(file), ""))) {
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= query.getMetaData().getColumnCount(); column++) {
                names.add(query.getMetaData().getColumnLabel(column));
            }
            return names;
        }
    }

    /** Files that one scan reads. Their rows are numbered on from one to the next. */
    private final class Group {
        final List<Integer> members = new ArrayList<>();
        final List<Long> firstRows = new ArrayList<>();
        long rows;
        byte[] deleted = {};
        String condition = "true";

        void add(int file, long fileRows) {
            members.add(file);
            firstRows.add(rows);
            rows += fileRows;
        }

        void markDeleted() {
            deleted = new byte[Math.toIntExact(rows / Byte.SIZE + 1)];
            for (int member = 0; member < members.size(); member++) {
                long first = firstRows.get(member);
                IntIterator positions = files.get(members.get(member)).deleted().getIntIterator();
                while (positions.hasNext()) {
                    long row = first + positions.next();
                    deleted[(int) (row / Byte.SIZE)] |= (byte) (0x80 >>> (row % Byte.SIZE));
                }
            }
        }

        String filter(Worker worker) throws SQLException {
            if (deleted.length == 0) {
                return "";
            }
            String first = members.size() == 1 ? "" : " + " + firstRows + "[CAST(file_index AS BIGINT) + 1]";
            return " AND get_bit(" + worker.bits(deleted) + ", CAST(file_row_number" + first + " AS INTEGER)) = 0";
        }
    }
}

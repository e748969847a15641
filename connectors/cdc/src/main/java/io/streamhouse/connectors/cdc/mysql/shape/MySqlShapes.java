package io.streamhouse.connectors.cdc.mysql.shape;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.statement.Tokens;
import io.streamhouse.connectors.cdc.mysql.value.Family;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads tables' shapes from {@code information_schema}, which locks no table. */
public final class MySqlShapes {
    private static final Map<String, Integer> INTEGER_BYTES =
            Map.of("tinyint", 1, "smallint", 2, "mediumint", 3, "int", 4, "bigint", 8);

    private record Field(String table, SourceColumn column, boolean known) {}

    private record IndexPart(
            String table, String index, @Nullable String column, boolean nullable, boolean whole) {}

    private MySqlShapes() {}

    /** Every table of the database that the user can see. */
    public static List<MySqlShape> all(MySqlLink link, String database) throws SQLException {
        List<MySqlShape> shapes = read(link, " TABLE_SCHEMA = ? ", database);
        Map<TableName, MySqlShape> byName = shapes.stream().collect(Collectors.toMap(MySqlShape::name, shape -> shape));
        ForeignKeys keys = new ForeignKeys(link.query(
                """
                SELECT k.TABLE_SCHEMA, k.TABLE_NAME, k.COLUMN_NAME, k.REFERENCED_TABLE_SCHEMA, k.REFERENCED_TABLE_NAME,
                  k.REFERENCED_COLUMN_NAME, r.DELETE_RULE, r.UPDATE_RULE
                FROM information_schema.KEY_COLUMN_USAGE k JOIN information_schema.REFERENTIAL_CONSTRAINTS r
                  ON r.CONSTRAINT_NAME = k.CONSTRAINT_NAME AND r.TABLE_NAME = k.TABLE_NAME
                WHERE k.TABLE_SCHEMA = ? AND r.CONSTRAINT_SCHEMA = ? AND k.REFERENCED_TABLE_NAME IS NOT NULL""",
                row -> {
                    TableName child = new TableName(row.getString(1), row.getString(2));
                    TableName parent = new TableName(row.getString(4), row.getString(5));
                    return new ForeignKeys.Part(
                            child,
                            indexIn(byName.get(child), row.getString(3)),
                            parent,
                            indexIn(byName.get(parent), row.getString(6)),
                            row.getString(7),
                            row.getString(8));
                },
                database,
                database));
        return shapes.stream()
                .map(shape -> shape.withCascades(keys.into(shape.name())))
                .toList();
    }

    /** One table, without its cascades. */
    public static Optional<MySqlShape> one(MySqlLink link, TableName name) throws SQLException {
        return read(link, " TABLE_SCHEMA = ? AND TABLE_NAME = ? ", name.schema(), name.table()).stream()
                .findAny();
    }

    private static List<MySqlShape> read(MySqlLink link, String condition, Object... names) throws SQLException {
        Map<String, List<Field>> fields =
                link.query("""
                SELECT TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, NUMERIC_PRECISION, COALESCE(NUMERIC_SCALE, DATETIME_PRECISION) AS SCALE,
                  CHARACTER_MAXIMUM_LENGTH, CHARACTER_SET_NAME, IS_NULLABLE, EXTRA, GENERATION_EXPRESSION
                FROM information_schema.COLUMNS WHERE""" + condition + "ORDER BY ORDINAL_POSITION", MySqlShapes::field, names).stream()
                        .collect(Collectors.groupingBy(Field::table));
        Map<String, List<IndexPart>> unique = link
                .query(
                        """
                SELECT TABLE_NAME, INDEX_NAME, COLUMN_NAME, NULLABLE = 'YES', SUB_PART IS NULL AND COLLATION = 'A'
                FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND""" + condition + "ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX",
                        row -> new IndexPart(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getBoolean(4),
                                row.getBoolean(5)),
                        names)
                .stream()
                .collect(Collectors.groupingBy(IndexPart::table));
        return link
                .query(
                        "SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE' AND"
                                + condition + "ORDER BY TABLE_NAME",
                        row -> shape(
                                new TableName(row.getString(1), row.getString(2)),
                                row.getString(3),
                                fields.getOrDefault(row.getString(2), List.of()),
                                unique.getOrDefault(row.getString(2), List.of())),
                        names)
                .stream()
                .filter(shape -> !shape.columns().isEmpty())
                .toList();
    }

    private static Field field(ResultSet row) throws SQLException {
        String type = row.getString("DATA_TYPE");
        String declared = row.getString("COLUMN_TYPE");
        Family family = Family.of(type).orElse(Family.BINARY);
        long length = row.getLong("CHARACTER_MAXIMUM_LENGTH");
        int size =
                switch (family) {
                    case INTEGER -> requireNonNull(INTEGER_BYTES.get(type));
                    case DECIMAL, BIT -> row.getInt("NUMERIC_PRECISION");
                    default -> type.equals("binary") ? (int) length : 0;
                };
        boolean labelled = family == Family.ENUM || family == Family.SET;
        String extra = Objects.requireNonNullElse(row.getString("EXTRA"), "");
        String computed = extra.contains("auto_increment")
                ? "auto_increment"
                : extra.contains("DEFAULT_GENERATED")
                        ? SourceColumn.DEFAULT_EXPRESSION
                        : Objects.requireNonNullElse(row.getString("GENERATION_EXPRESSION"), "");
        return new Field(
                row.getString("TABLE_NAME"),
                new SourceColumn(
                        row.getString("COLUMN_NAME"),
                        family,
                        !labelled && declared.contains("unsigned"),
                        size,
                        row.getInt("SCALE"),
                        Objects.requireNonNullElse(row.getString("CHARACTER_SET_NAME"), ""),
                        labelled ? labels(declared) : List.of(),
                        declared,
                        length,
                        row.getString("IS_NULLABLE").equals("YES"),
                        computed),
                Family.of(type).isPresent());
    }

    /** Of {@code enum('a','b')}. One that is given in hexadecimal is left for the copy to find. */
    private static List<String> labels(String declared) {
        List<String> labels = new ArrayList<>();
        boolean hexadecimal = false;
        for (Tokens tokens = new Tokens(declared, true); tokens.hasNext(); ) {
            Tokens.Token token = tokens.next();
            if (token.quote() != 0) {
                labels.add(hexadecimal ? "?" : token.text());
            }
            hexadecimal = token.text().equals("x");
        }
        return labels;
    }

    private static MySqlShape shape(
            TableName name, @Nullable String engine, List<Field> fields, List<IndexPart> unique) {
        List<SourceColumn> columns = fields.stream().map(Field::column).toList();
        List<IndexPart> key = unique.stream()
                .collect(Collectors.groupingBy(IndexPart::index, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(parts ->
                        parts.stream().allMatch(part -> !part.nullable() && indexIn(columns, part.column()) >= 0))
                .findFirst()
                .orElse(List.of());
        String refusal = "InnoDB".equals(engine)
                ? fields.stream()
                        .filter(field -> !field.known())
                        .findAny()
                        .map(field -> "its column " + field.column().name() + " has the type "
                                + field.column().declared() + ", which is not known. Change the type")
                        .orElse(null)
                : "its engine " + engine + " has no snapshots, so a copy would hold up its writers. Run ALTER TABLE "
                        + MySqlLink.quote(name) + " ENGINE = InnoDB";
        return new MySqlShape(
                name,
                columns,
                key.stream().map(part -> indexIn(columns, part.column())).toList(),
                !key.isEmpty()
                        && key.stream()
                                .allMatch(part -> part.whole() && part.index().equals("PRIMARY")),
                List.of(),
                null,
                refusal);
    }

    private static int indexIn(@Nullable MySqlShape shape, String column) {
        return shape == null ? Cascade.ANY_COLUMN : indexIn(shape.columns(), column);
    }

    private static int indexIn(List<SourceColumn> columns, @Nullable String name) {
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).name().equalsIgnoreCase(name))
                .findAny()
                .orElse(Cascade.ANY_COLUMN);
    }
}

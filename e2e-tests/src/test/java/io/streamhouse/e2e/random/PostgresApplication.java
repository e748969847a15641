package io.streamhouse.e2e.random;

import io.streamhouse.e2e.random.SourceTable.Field;
import io.streamhouse.sandbox.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What an application may do in Postgres. It leaves every table with a replica identity, so none may be refused. */
public final class PostgresApplication extends Application {
    /** Cases of {@link #alter}. */
    private static final List<Integer> GENTLE_CHANGES = List.of(0, 1, 2, 3, 5, 6, 11, 13, 18, 19);

    private final Postgres postgres;

    public PostgresApplication(Dice dice, Postgres postgres, String database) {
        super(dice, database, PostgresTypes.ALL);
        this.postgres = postgres;
        postgres.createDatabase(database);
        postgres.execute(database, PostgresTypes.DEFINITIONS);
    }

    @Override
    String source() {
        return "POSTGRES '" + postgres.url(database) + "'";
    }

    @Override
    Connection connect() throws SQLException {
        Connection connection = postgres.connect(database);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
        }
        return connection;
    }

    @Override
    void crashAndRestart() {
        postgres.crash();
        postgres.restart();
    }

    @Override
    boolean hasTransactionalDdl() {
        return true;
    }

    @Override
    String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    String catalogQuery() {
        return """
                SELECT relname, attname, format_type(atttypid, atttypmod), coalesce(attnum = ANY (indkey), false)::int, (relkind = 'p')::int
                FROM pg_class c JOIN pg_attribute ON attrelid = c.oid LEFT JOIN pg_index ON indrelid = c.oid AND indisprimary
                WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
                  AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY relname, attnum""";
    }

    @Override
    List<String> create(String name, boolean keyed) {
        List<Field> fields = new ArrayList<>(drawFields(keyed));
        boolean partitioned = keyed && dice.oneIn(3);
        if (partitioned) {
            fields.add(new Field("zone", PostgresTypes.ZONE, true));
        }
        String table = quote(name);
        List<String> texts = new ArrayList<>();
        texts.add("CREATE TABLE " + table + " ("
                + fields.stream()
                        .map(field -> definition(field.name(), field.type()))
                        .collect(Collectors.joining(", "))
                + (keyed
                        ? ", PRIMARY KEY ("
                                + names(fields.stream().filter(Field::inKey).toList()) + ")"
                        : "")
                + (partitioned ? ") PARTITION BY LIST (zone)" : ")"));
        if (partitioned) {
            texts.add("CREATE TABLE " + quote(freshName()) + " PARTITION OF " + table + " DEFAULT");
            texts.add("CREATE TABLE " + quote(freshName()) + " PARTITION OF " + table + " FOR VALUES IN (0)");
        }
        if (!keyed || dice.oneIn(4)) {
            texts.add("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
        }
        return texts;
    }

    private String definition(String name, SourceType type) {
        return quote(name) + " " + type.sql()
                + (dice.oneIn(2) ? " DEFAULT " + type.literal().apply(dice) : "");
    }

    @Override
    String sample(String column, int times) {
        return "(hashtext(concat(" + column + ", " + dice.below(100) + ")) & 65535) % " + times + " = 0";
    }

    @Override
    String insert(SourceTable table, String columnsAndValues) {
        return "INSERT INTO " + quote(table.name()) + " " + columnsAndValues + " ON CONFLICT DO NOTHING";
    }

    @Override
    String onlyOne(SourceTable table, String condition) {
        return " WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM " + quote(table.name()) + " WHERE " + condition
                + " LIMIT 1)";
    }

    @Override
    List<String> alter(SourceTable table) {
        if (table.partitioned() && !table.gentle() && dice.oneIn(2)) {
            return changePartitions(table);
        }
        String alter = "ALTER TABLE " + quote(table.name()) + " ";
        Field field = dice.of(table.fields());
        String column = quote(field.name());
        SourceType type = drawType();
        String add = alter + "ADD " + definition(dice.name(), type);
        boolean droppable = !field.inKey() && table.fields().size() > 1;
        String retype = alter + "ALTER " + column + " DROP DEFAULT, ALTER " + column + " TYPE ";
        return switch (table.gentle() ? dice.of(GENTLE_CHANGES) : dice.below(20)) {
            case 0, 1 -> List.of(droppable ? alter + "DROP " + column : add);
            case 2 ->
                droppable
                        ? List.of(
                                alter + "DROP " + column,
                                alter + "ADD " + definition(field.name(), dice.oneIn(2) ? type : field.type()))
                        : List.of(add);
            case 3, 4 -> List.of(alter + "RENAME " + column + " TO " + quote(dice.name()));
            case 5 -> {
                String other = quote(dice.of(table.fields()).name());
                yield other.equals(column)
                        ? List.of(add)
                        : List.of(
                                alter + "RENAME " + column + " TO aside",
                                alter + "RENAME " + other + " TO " + column,
                                alter + "RENAME aside TO " + other);
            }
            case 6, 7, 8 -> {
                List<Field> narrow = table.fields().stream()
                        .filter(each -> !each.type().wider().isEmpty())
                        .toList();
                Field widened = narrow.isEmpty() ? null : dice.of(narrow);
                yield List.of(
                        widened == null
                                ? add
                                : alter + "ALTER " + quote(widened.name()) + " TYPE "
                                        + dice.of(widened.type().wider()));
            }
            case 9 -> List.of(retype + "text");
            case 10 -> {
                SourceType next = type(
                        field.type().wider().isEmpty() || dice.oneIn(2)
                                ? field.type().sql()
                                : dice.of(field.type().wider()));
                yield List.of(retype + next.sql() + " USING CASE WHEN " + sample(column, 3) + " THEN "
                        + next.literal().apply(dice) + " ELSE " + column + " END");
            }
            case 11 ->
                List.of(
                        add,
                        alter + "ALTER " + column + " SET DEFAULT "
                                + field.type().literal().apply(dice));
            case 12 ->
                List.of(alter + "ADD " + quote(dice.name()) + " "
                        + dice.of(
                                "uuid DEFAULT gen_random_uuid()",
                                "timestamp with time zone DEFAULT now()",
                                "serial",
                                "integer GENERATED ALWAYS AS (7) STORED"));
            case 13 -> List.of(alter + "REPLICA IDENTITY " + (table.keyed() ? dice.of("DEFAULT", "FULL") : "FULL"));
            case 14 -> table.partitioned() ? List.of(add) : changeKey(table, alter, column);
            case 15 -> List.of(dice.of("VACUUM FULL ", "ANALYZE ") + quote(table.name()));
            case 16 ->
                List.of("ALTER TYPE grade "
                        + (dice.oneIn(2)
                                ? "ADD VALUE 'v" + dice.below(1000) + "'"
                                : "RENAME VALUE '"
                                        + query("SELECT enum_first(NULL::grade)")
                                                .get(0)
                                                .get(0) + "' TO 'v" + dice.below(1000) + "'"));
            default -> List.of(add);
        };
    }

    private List<String> changeKey(SourceTable table, String alter, String column) {
        List<String> changes = new ArrayList<>();
        query("SELECT conname FROM pg_constraint WHERE contype = 'p' AND conrelid = " + oid(table))
                .forEach(row -> changes.add("DROP CONSTRAINT " + quote(row.get(0))));
        changes.add("REPLICA IDENTITY FULL");
        return List.of(alter + String.join(", ", changes), alter + "ADD PRIMARY KEY (" + column + ")");
    }

    private List<String> changePartitions(SourceTable table) {
        String parent = quote(table.name());
        List<List<String>> leaves =
                query("SELECT relname FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid WHERE inhparent = "
                        + oid(table) + " AND pg_get_expr(relpartbound, c.oid) <> 'DEFAULT' ORDER BY 1");
        if (!leaves.isEmpty() && dice.oneIn(2)) {
            String leaf = quote(dice.of(leaves).get(0));
            return List.of(dice.of("ALTER TABLE " + parent + " DETACH PARTITION ", "DROP TABLE ", "TRUNCATE ") + leaf);
        }
        String leaf = quote(freshName());
        int zone = dice.below(5);
        String rows = parent + " WHERE "
                + quote(table.fields().stream()
                        .filter(field -> field.inKey() && field.type().equals(PostgresTypes.ZONE))
                        .reduce((first, second) -> second)
                        .orElseThrow()
                        .name())
                + " = " + zone;
        String bound = " FOR VALUES IN (" + zone + ")";
        return dice.oneIn(2)
                ? List.of("DELETE FROM " + rows, "CREATE TABLE " + leaf + " PARTITION OF " + parent + bound)
                : List.of(
                        "CREATE TABLE " + leaf + " (LIKE " + parent + " INCLUDING ALL)",
                        "INSERT INTO " + leaf + " (" + names(table.fields()) + ") SELECT " + names(table.fields())
                                + " FROM " + rows,
                        "DELETE FROM " + rows,
                        "ALTER TABLE " + parent + " ATTACH PARTITION " + leaf + bound);
    }

    private String oid(SourceTable table) {
        return "'" + quote(table.name()).replace("'", "''") + "'::regclass";
    }
}

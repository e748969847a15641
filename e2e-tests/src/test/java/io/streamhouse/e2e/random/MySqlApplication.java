package io.streamhouse.e2e.random;

import io.streamhouse.e2e.random.SourceTable.Field;
import io.streamhouse.sandbox.MySql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What an application may do in MySQL. Its sessions are lenient, so DDL may change values on the quiet. A column's comment
 * says which type was drawn for it.
 */
public final class MySqlApplication extends Application {
    /** Cases of {@link #alter}. */
    private static final List<Integer> GENTLE_CHANGES = List.of(0, 1, 3, 4, 5, 6, 7, 10, 18, 19);

    private final MySql mysql;

    public MySqlApplication(Dice dice, MySql mysql, String database) {
        super(dice, database, MySqlTypes.ALL);
        this.mysql = mysql;
        mysql.createDatabase(database);
    }

    @Override
    String source() {
        return "MYSQL '" + mysql.url(database) + "'";
    }

    @Override
    Connection connect() throws SQLException {
        Connection connection = mysql.connect(database);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET sql_mode = '', time_zone = '+00:00'");
        }
        return connection;
    }

    @Override
    void crashAndRestart() {
        mysql.crash();
        mysql.restart();
    }

    @Override
    boolean hasTransactionalDdl() {
        return false;
    }

    @Override
    String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    String catalogQuery() {
        return """
                SELECT table_name, column_name, column_comment, column_key = 'PRI', 0 FROM information_schema.columns
                WHERE table_schema = database() ORDER BY table_name, ordinal_position""";
    }

    @Override
    List<String> create(String name, boolean keyed) {
        List<Field> fields = drawFields(keyed);
        return List.of("CREATE TABLE " + quote(name) + " ("
                + fields.stream()
                        .map(field -> definition(field.name(), field.type(), field.inKey()))
                        .collect(Collectors.joining(", "))
                + (keyed
                        ? ", PRIMARY KEY ("
                                + names(fields.stream().filter(Field::inKey).toList()) + "))"
                        : ")"));
    }

    private String definition(String name, SourceType type, boolean inKey) {
        return quote(name) + " " + type.sql()
                + (inKey || dice.oneIn(5) ? " NOT NULL" : "")
                + (type.keyable() && !inKey && dice.oneIn(2)
                        ? " DEFAULT " + type.literal().apply(dice)
                        : "")
                + " COMMENT " + MySqlTypes.literal(type.sql());
    }

    @Override
    String sample(String column, int times) {
        return "crc32(concat_ws('', hex(" + column + "), " + dice.below(100) + ")) % " + times + " = 0";
    }

    @Override
    String insert(SourceTable table, String columnsAndValues) {
        return dice.of("INSERT IGNORE", "INSERT IGNORE", "REPLACE") + " INTO " + quote(table.name()) + " "
                + columnsAndValues;
    }

    @Override
    String onlyOne(SourceTable table, String condition) {
        return " WHERE " + condition + " LIMIT 1";
    }

    @Override
    List<String> alter(SourceTable table) {
        String alter = "ALTER TABLE " + quote(table.name()) + " ";
        Field field = dice.of(table.fields());
        String column = quote(field.name());
        String place = dice.of(
                "", "", " FIRST", " AFTER " + quote(dice.of(table.fields()).name()));
        String addition = "ADD " + definition(dice.name(), drawType(), false) + place;
        boolean droppable = table.fields().size() > 1 && !(table.gentle() && field.inKey());
        return switch (table.gentle() ? dice.of(GENTLE_CHANGES) : dice.below(20)) {
            case 0, 1 -> List.of(alter + (droppable ? "DROP " + column : addition));
            case 2 -> {
                String again = "ADD " + definition(field.name(), dice.oneIn(2) ? drawType() : field.type(), false);
                yield droppable && dice.oneIn(2)
                        ? List.of(alter + "DROP " + column, alter + again)
                        : List.of(alter + "DROP " + column + ", " + again);
            }
            case 3 -> List.of(alter + "RENAME COLUMN " + column + " TO " + quote(dice.name()));
            case 4 ->
                List.of(alter + "CHANGE " + column + " " + definition(dice.name(), field.type(), field.inKey())
                        + place);
            case 5 -> {
                String other = quote(dice.of(table.fields()).name());
                yield List.of(alter + "RENAME COLUMN " + column + " TO " + other + ", RENAME COLUMN " + other + " TO "
                        + column);
            }
            case 6, 7, 8 ->
                List.of(alter
                        + (field.type().wider().isEmpty()
                                ? addition
                                : "MODIFY "
                                        + definition(
                                                field.name(),
                                                type(dice.of(field.type().wider())),
                                                field.inKey())));
            case 9 -> List.of(alter + "MODIFY " + definition(field.name(), drawType(), field.inKey()) + place);
            case 10 ->
                List.of(
                        alter + addition,
                        alter + "ALTER " + column + " SET DEFAULT "
                                + field.type().literal().apply(dice));
            case 11 ->
                List.of(
                        alter + (table.keyed() ? "DROP PRIMARY KEY" : "FORCE"),
                        alter + "ADD PRIMARY KEY (" + column + ")");
            case 12 ->
                List.of(
                        alter + "PARTITION BY KEY () PARTITIONS 3",
                        alter + dice.of("TRUNCATE PARTITION p1", "COALESCE PARTITION 1"));
            case 13 ->
                List.of(dice.of(
                        "OPTIMIZE TABLE " + quote(table.name()),
                        alter + "ADD INDEX (" + column + ")",
                        alter + "CONVERT TO CHARACTER SET " + dice.of("latin1", "utf8mb4"),
                        alter + "ALTER " + column + " SET INVISIBLE",
                        "FLUSH BINARY LOGS"));
            case 14 -> swapInCopy(table, addition);
            case 15 ->
                List.of(alter + "ADD " + quote(dice.name())
                        + " timestamp(6) DEFAULT now(6) ON UPDATE now(6) COMMENT 'timestamp(6)'");
            default -> List.of(alter + addition);
        };
    }

    /** As online schema-change tools do it. */
    private List<String> swapInCopy(SourceTable table, String change) {
        String name = quote(table.name());
        String copy = quote("_" + table.name() + "_new");
        String old = quote("_" + table.name() + "_old");
        String columns = names(table.fields().stream()
                .filter(field -> !field.type().generated())
                .toList());
        return List.of(
                "CREATE TABLE " + copy + " LIKE " + name,
                "ALTER TABLE " + copy + " " + change,
                "INSERT IGNORE INTO " + copy + " (" + columns + ") SELECT " + columns + " FROM " + name,
                "RENAME TABLE " + name + " TO " + old + ", " + copy + " TO " + name,
                "DROP TABLE " + old);
    }
}

package io.streamhouse.e2e.random;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.random.SourceTable.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Draws transactions and DDL and runs them in one database. It keeps no model: the database may refuse a statement, and
 * its catalog says what there is. Each transaction counts itself first in {@code opened} and last in {@code closed}.
 */
public abstract class Application implements AutoCloseable {
    private static final int CALM_TABLES = 3;
    private static final int MOST_TABLES = 9;
    private static final List<String> TALLIES = List.of("opened", "closed");

    final Dice dice;
    final String database;

    private final List<SourceType> types;
    private final StringBuilder journal = new StringBuilder();
    private Connection session;
    private List<SourceTable> tables = List.of();
    private int names;
    private int accepted;
    private int refused;

    /** The database must exist. */
    Application(Dice dice, String database, List<SourceType> types) {
        this.dice = dice;
        this.database = database;
        this.types = types;
    }

    /** What follows FROM in CREATE SOURCE. */
    abstract String source();

    abstract Connection connect() throws SQLException;

    abstract void crashAndRestart();

    abstract String quote(String name);

    /** Gives table, column, type, whether it is in the key and whether the table is partitioned, in order. */
    abstract String catalogQuery();

    /** The statements that make a table. */
    abstract List<String> create(String name, boolean keyed);

    /** A condition that about one row in {@code times} meets, whatever the column's type. */
    abstract String sample(String column, int times);

    /** An INSERT that gets past rows which are already there. */
    abstract String insert(SourceTable table, String columnsAndValues);

    /** What ends an UPDATE or DELETE so that it takes only one of the rows that meet the condition. */
    abstract String onlyOne(SourceTable table, String condition);

    /** The statements of one schema change. */
    abstract List<String> alter(SourceTable table);

    abstract boolean hasTransactionalDdl();

    /** Makes the first tables and rows. */
    public void begin() throws SQLException {
        session = connect();
        for (String tally : TALLIES) {
            run(session, "CREATE TABLE " + tally + " (id int PRIMARY KEY, n int)");
            run(session, "INSERT INTO " + tally + " VALUES (1, 0)");
        }
        while (tables.size() < 2 * CALM_TABLES) {
            String name = tables.size() < CALM_TABLES ? SourceTable.CALM + tables.size() : freshName();
            create(name, tables.size() % CALM_TABLES != 0).forEach(text -> run(session, text));
            tables = tables();
        }
        while (tables.stream().noneMatch(SourceTable::gentle)) {
            create(SourceTable.GENTLE, true).forEach(text -> run(session, text));
            tables = tables();
        }
        for (SourceTable table : tables) {
            for (int batch = 0; batch < 4; batch++) {
                run(session, insertion(table, 8));
            }
        }
    }

    /** Runs that many steps. Before the one with the number {@code crashAt}, the database crashes. */
    public void work(int steps, int crashAt) throws SQLException {
        for (int step = 0; step < steps; step++) {
            if (step == crashAt) {
                note("the database crashes");
                session.close();
                crashAndRestart();
                session = connect();
            }
            int draw = dice.below(20);
            if (draw < 3) {
                schemaChange().forEach(text -> run(session, text));
                tables = tables();
            } else if (draw == 3) {
                overtakenTransaction();
            } else {
                transaction(tables, hasTransactionalDdl());
            }
            // Some changes meet a pipeline that is at rest, and others one that is still busy with the last.
            Await.pause(Duration.ofMillis(dice.oneIn(15) ? 400 : dice.below(20)));
        }
    }

    private void transaction(List<SourceTable> among, boolean withDdl) throws SQLException {
        run(session, "BEGIN");
        run(session, "UPDATE opened SET n = n + 1");
        boolean altered = false;
        for (int left = 1 + dice.below(6); left > 0; left--) {
            boolean ddl = withDdl && dice.oneIn(40);
            run(session, "SAVEPOINT step");
            List<String> texts = ddl ? schemaChange() : List.of(rowChange(dice.of(altered ? tables : among)));
            if (!texts.stream().allMatch(text -> run(session, text)) || dice.oneIn(15)) {
                run(session, "ROLLBACK TO SAVEPOINT step");
            }
            if (ddl) {
                tables = tables();
                altered = true;
            }
        }
        run(session, "UPDATE closed SET n = n + 1");
        run(session, dice.oneIn(12) ? "ROLLBACK" : "COMMIT");
        if (altered) {
            tables = tables();
        }
    }

    /** One that writes before some others and commits after them. */
    private void overtakenTransaction() throws SQLException {
        SourceTable held = dice.of(tables);
        try (Connection slow = connect()) {
            run(slow, "BEGIN");
            run(slow, rowChange(held));
            for (int left = 1 + dice.below(3); left > 0; left--) {
                transaction(tables.stream().filter(table -> !table.equals(held)).toList(), false);
            }
            Await.pause(Duration.ofMillis(dice.below(200)));
            run(slow, "COMMIT");
        }
    }

    private String rowChange(SourceTable table) {
        Field field = dice.of(table.fields());
        String name = quote(table.name());
        String some = sample(quote(dice.of(table.fields()).name()), 2 + dice.below(6));
        String update = "UPDATE " + name + " SET " + quote(field.name()) + " = " + value(field);
        return switch (dice.below(10)) {
            case 0 -> "DELETE FROM " + name + " WHERE " + some;
            case 1 -> "DELETE FROM " + name + onlyOne(table, some);
            case 2, 3 -> update + (field.inKey() ? onlyOne(table, some) : " WHERE " + some);
            case 4, 5 -> update + onlyOne(table, some);
            default -> insertion(table, dice.oneIn(10) ? 20 : 1 + dice.below(3));
        };
    }

    private String insertion(SourceTable table, int rows) {
        String values = dice.several(
                rows,
                ", ",
                () -> table.fields().stream()
                        .map(field -> !field.inKey() && dice.oneIn(10) ? "DEFAULT" : value(field))
                        .collect(Collectors.joining(", ", "(", ")")));
        return insert(
                table,
                "(" + names(table.fields()) + ") VALUES " + values
                        + (table.keyed() || dice.oneIn(2) ? "" : ", " + values));
    }

    private String value(Field field) {
        return !field.inKey() && !field.type().generated() && dice.oneIn(6)
                ? "NULL"
                : field.type().literal().apply(dice);
    }

    private List<String> schemaChange() {
        if (dice.oneIn(3)) {
            return alter(tables.stream().filter(SourceTable::gentle).findAny().orElseThrow());
        }
        List<SourceTable> restless = tables.stream()
                .filter(table -> !table.calm() && !table.gentle())
                .toList();
        if (restless.size() < 2 || (tables.size() < MOST_TABLES && dice.oneIn(12))) {
            return create(freshName(), !dice.oneIn(4));
        }
        SourceTable table = dice.of(restless);
        String name = quote(table.name());
        return switch (dice.below(40)) {
            case 0 -> List.of("DROP TABLE " + name);
            case 1 ->
                Stream.concat(Stream.of("DROP TABLE " + name), create(table.name(), true).stream())
                        .toList();
            case 2 -> List.of(rename(name, quote(freshName())));
            case 3 -> {
                String other = quote(dice.of(restless.stream()
                                .filter(each -> !each.equals(table))
                                .toList())
                        .name());
                String aside = quote(freshName());
                yield List.of(rename(name, aside), rename(other, name), rename(aside, other));
            }
            case 4 -> List.of("TRUNCATE TABLE " + name);
            case 5 -> List.of("TRUNCATE TABLE " + name, insertion(table, 5));
            default -> alter(table);
        };
    }

    private static String rename(String from, String to) {
        return "ALTER TABLE " + from + " RENAME TO " + to;
    }

    String freshName() {
        return "t" + ++names + dice.name();
    }

    /** Two to seven columns. With a key, one or two of them are in it, at any place. */
    List<Field> drawFields(boolean keyed) {
        Map<String, Field> fields = new LinkedHashMap<>();
        int count = 2 + dice.below(6);
        int firstKey = dice.below(count);
        int secondKey = dice.below(2 * count);
        while (fields.size() < count) {
            boolean inKey = keyed && (fields.size() == firstKey || fields.size() == secondKey);
            Field field = new Field(dice.name(), drawType(), inKey);
            if (!inKey || field.type().keyable()) {
                fields.putIfAbsent(field.name(), field);
            }
        }
        return List.copyOf(fields.values());
    }

    SourceType drawType() {
        SourceType type = dice.of(types);
        return type.sql().endsWith("[]") && !dice.oneIn(3) ? drawType() : type;
    }

    SourceType type(String sql) {
        return types.stream()
                .filter(type -> type.sql().equals(sql))
                .findAny()
                .orElseThrow(() -> new AssertionError("No type " + sql));
    }

    String names(List<Field> fields) {
        return fields.stream().map(field -> quote(field.name())).collect(Collectors.joining(", "));
    }

    /** All but the two that count transactions. */
    List<SourceTable> tables() throws SQLException {
        Map<String, SourceTable> found = new LinkedHashMap<>();
        for (List<String> row : query(catalogQuery())) {
            if (!TALLIES.contains(row.get(0))) {
                found.computeIfAbsent(
                                row.get(0),
                                name -> new SourceTable(
                                        name, new ArrayList<>(), row.get(4).equals("1")))
                        .fields()
                        .add(new Field(row.get(1), type(row.get(2)), row.get(3).equals("1")));
            }
        }
        return List.copyOf(found.values());
    }

    List<List<String>> query(String text) {
        try (Statement statement = session.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet result = statement.executeQuery(text);
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(text, e);
        }
    }

    private boolean run(Connection connection, String text) {
        write(text + ";");
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(text);
            accepted++;
            return true;
        } catch (SQLException e) {
            note("refused: " + e.getMessage().lines().findFirst().orElse(""));
            refused++;
            return false;
        }
    }

    /** Whether the database took enough of the statements for the run to mean anything. */
    public boolean wasMostlyAccepted() {
        return accepted > 5 * refused;
    }

    public void note(String event) {
        write("-- " + LocalTime.now() + " " + event);
    }

    private synchronized void write(String line) {
        journal.append(line).append('\n');
    }

    /** Every statement so far, as a script. */
    public synchronized String journal() {
        return journal.toString();
    }

    @Override
    public void close() throws SQLException {
        if (session != null) {
            session.close();
        }
    }
}

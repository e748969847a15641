package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.syntax.Write.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the statements that define native schemas and tables. */
final class DefinitionParser {
    private static final List<String> OTHER_CONSTRAINTS =
            List.of("UNIQUE", "CHECK", "REFERENCES", "FOREIGN", "GENERATED", "COLLATE");

    private final Parser parser;
    private final Cursor cursor;
    private final Fragments fragments;

    DefinitionParser(Parser parser, Cursor cursor, Fragments fragments) {
        this.parser = parser;
        this.cursor = cursor;
        this.fragments = fragments;
    }

    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Write statement() {
        if (cursor.accept("CREATE", "SCHEMA")) {
            cursor.hint("Write CREATE SCHEMA [IF NOT EXISTS] name.");
            boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
            return new Write.CreateSchema(cursor.foldedName("a schema"), ifNotExists);
        }
        if (cursor.accept("DROP", "SCHEMA")) {
            cursor.hint("Write DROP SCHEMA [IF EXISTS] name [CASCADE].");
            boolean ifExists = cursor.accept("IF", "EXISTS");
            return new Write.DropSchema(cursor.foldedName("a schema"), ifExists, parser.cascade());
        }
        if (cursor.accept("DROP", "TABLE") || cursor.accept("DROP", "STREAM")) {
            cursor.hint("Write DROP TABLE | STREAM [IF EXISTS] schema.name [CASCADE].");
            boolean ifExists = cursor.accept("IF", "EXISTS");
            return new Write.DropTable(parser.table(), ifExists, parser.cascade());
        }
        if (cursor.accept("TRUNCATE")) {
            cursor.hint("Write TRUNCATE [TABLE] schema.table.");
            cursor.accept("TABLE");
            return new Write.Truncate(parser.table());
        }
        if (!seesAs() && cursor.accept("CREATE", "STREAM")) {
            return createStream();
        }
        return cursor.accept("CREATE", "TABLE") ? createTable() : null;
    }

    /** Whether a stream is being derived from a query. */
    private boolean seesAs() {
        int depth = 0;
        for (int ahead = 0; cursor.sees("CREATE", "STREAM"); ahead++) {
            Token token = cursor.peek(ahead);
            if (token.kind() == Token.Kind.END || token.kind() == Token.Kind.UNTERMINATED || token.is(";")) {
                break;
            }
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth == 0 && token.is("AS")) {
                return true;
            }
        }
        return false;
    }

    private Write createStream() {
        cursor.hint("Write CREATE STREAM [IF NOT EXISTS] schema.stream [(column TYPE [NOT NULL] [DEFAULT value], ...)]"
                + " [WITH (option = 'value', ...)].");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        TableReference table = parser.table();
        List<ColumnDefinition> columns = new ArrayList<>();
        if (cursor.sees("(")) {
            parser.list(() -> {
                List<String> key = new ArrayList<>();
                if (!acceptKey(key)) {
                    columns.add(column(key));
                    if (key.isEmpty()) {
                        return;
                    }
                }
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED,
                        "A stream has no primary key",
                        "To drop repeats write WITH (dedup_key = 'column'). To keep the latest row of each key, use a table.");
            });
        }
        return new Write.CreateStream(
                table, ifNotExists, List.copyOf(columns), cursor.accept("WITH") ? parser.options() : Map.of());
    }

    private Write createTable() {
        cursor.hint(
                "Write CREATE TABLE [IF NOT EXISTS] schema.table (column TYPE [NOT NULL] [DEFAULT value] [PRIMARY KEY], ...)"
                        + " [WITH (option = 'value', ...)] [AS SELECT ...].");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        TableReference table = parser.table();
        List<ColumnDefinition> columns = new ArrayList<>();
        List<String> key = new ArrayList<>();
        if (cursor.sees("(")) {
            parser.list(() -> {
                if (cursor.accept("CONSTRAINT")) {
                    cursor.name("a constraint's name");
                }
                refuseOtherConstraints();
                if (acceptKey(key)) {
                    parser.list(() -> key.add(cursor.name("a column")));
                    cursor.accept("NOT", "ENFORCED");
                } else {
                    columns.add(column(key));
                }
            });
        }
        Map<String, String> options = cursor.accept("WITH") ? parser.options() : Map.of();
        if (columns.isEmpty() && !cursor.sees("AS")) {
            throw cursor.expected("columns or AS");
        }
        String query = cursor.accept("AS") ? fragments.query(() -> false) : null;
        return new Write.CreateTable(table, ifNotExists, List.copyOf(columns), List.copyOf(key), options, query);
    }

    private boolean acceptKey(List<String> key) {
        if (cursor.sees("PRIMARY", "KEY") && !key.isEmpty()) {
            throw cursor.error(
                    cursor.peek(), "a table has one primary key; for several columns write PRIMARY KEY (a, b)");
        }
        return cursor.accept("PRIMARY", "KEY");
    }

    private ColumnDefinition column(List<String> key) {
        String name = cursor.name("a column");
        DataType type = TypeNames.read(cursor);
        boolean notNull = false;
        Expression byDefault = Expression.NULL;
        while (true) {
            refuseOtherConstraints();
            if (cursor.accept("NOT", "NULL")) {
                notNull = true;
            } else if (cursor.accept("DEFAULT")) {
                byDefault = byDefault();
            } else if (acceptKey(key)) {
                key.add(name);
            } else if (!cursor.accept("NULL") && !cursor.accept("NOT", "ENFORCED")) {
                return new ColumnDefinition(name, type, notNull, byDefault);
            }
        }
    }

    private Expression byDefault() {
        if (cursor.accept("NULL")) {
            return Expression.NULL;
        }
        return Expression.of(fragments.text(
                "a value",
                () -> Stream.of(",", "DEFAULT", "PRIMARY").anyMatch(cursor::sees)
                        || cursor.sees("NOT", "NULL")
                        || seesOtherConstraint()));
    }

    private boolean seesOtherConstraint() {
        return OTHER_CONSTRAINTS.stream().anyMatch(cursor::sees);
    }

    private void refuseOtherConstraints() {
        if (seesOtherConstraint()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    cursor.peek().value().toUpperCase(Locale.ROOT) + " is not supported in a table's definition",
                    "A table may have a PRIMARY KEY, and a column NOT NULL and a DEFAULT.");
        }
    }

    /** What follows {@code ALTER TABLE table}, or null with nothing taken if it is of another kind. */
    @Nullable
    Write alteration(TableReference table) {
        if (cursor.accept("RENAME", "TO")) {
            return new Write.RenameTable(table, parser.table());
        }
        if (acceptOfColumn("RENAME", "column TO name")) {
            String column = cursor.name("a column");
            cursor.expect("TO");
            return new Write.RenameColumn(table, column, cursor.name("a name"));
        }
        if (acceptOfColumn("DROP", "[IF EXISTS] column")) {
            boolean ifExists = cursor.accept("IF", "EXISTS");
            return new Write.DropColumn(table, cursor.name("a column"), ifExists);
        }
        if (acceptOfColumn("ADD", "[IF NOT EXISTS] column TYPE [NOT NULL] [DEFAULT value]")) {
            return addColumn(table);
        }
        return acceptOfColumn(
                        "ALTER", "column TYPE type | SET DEFAULT value | DROP DEFAULT | SET NOT NULL | DROP NOT NULL")
                ? alterColumn(table, cursor.name("a column"))
                : null;
    }

    private boolean acceptOfColumn(String verb, String rest) {
        if (!cursor.accept(verb)) {
            return false;
        }
        cursor.hint("Write ALTER TABLE schema.table " + verb + " [COLUMN] " + rest + ".");
        cursor.accept("COLUMN");
        return true;
    }

    private Write addColumn(TableReference table) {
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        refuseOtherConstraints();
        List<String> key = new ArrayList<>();
        ColumnDefinition column = cursor.sees("PRIMARY", "KEY") || cursor.sees("CONSTRAINT") ? null : column(key);
        if (column == null || !key.isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "A table's primary key cannot be changed",
                    "Make another table: CREATE TABLE name (PRIMARY KEY (...)) AS SELECT ...");
        }
        return new Write.AddColumn(table, column, ifNotExists);
    }

    private Write alterColumn(TableReference table, String column) {
        if (cursor.accept("TYPE") || cursor.accept("SET", "DATA", "TYPE")) {
            return new Write.SetType(table, column, TypeNames.read(cursor));
        }
        boolean set = cursor.accept("SET");
        if (!set && !cursor.accept("DROP")) {
            throw cursor.expected("TYPE, SET or DROP");
        }
        if (cursor.accept("NOT", "NULL")) {
            return new Write.SetNotNull(table, column, set);
        }
        cursor.expect("DEFAULT");
        return new Write.SetDefault(table, column, set ? byDefault() : Expression.NULL);
    }
}

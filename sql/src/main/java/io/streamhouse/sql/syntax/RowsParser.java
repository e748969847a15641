package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the statements that write rows. */
final class RowsParser {
    private static final String RETURNING = "RETURNING";

    /** The rows are found by a query, which these would turn into another one. */
    private static final List<String> AFTER_TABLES = List.of(
            "WHERE",
            RETURNING,
            "GROUP",
            "HAVING",
            "WINDOW",
            "QUALIFY",
            "ORDER",
            "LIMIT",
            "OFFSET",
            "FETCH",
            "UNION",
            "EXCEPT",
            "INTERSECT");

    private final Parser parser;
    private final Cursor cursor;
    private final Fragments fragments;

    RowsParser(Parser parser, Cursor cursor, Fragments fragments) {
        this.parser = parser;
        this.cursor = cursor;
        this.fragments = fragments;
    }

    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Write statement() {
        Write write;
        if (cursor.sees("INSERT") || cursor.sees("UPSERT")) {
            write = insert(cursor.take().is("UPSERT"));
        } else if (cursor.accept("UPDATE")) {
            write = update();
        } else if (cursor.accept("DELETE")) {
            cursor.hint("Write DELETE FROM schema.table [USING other tables] [WHERE condition].");
            cursor.expect("FROM");
            TableReference table = parser.table();
            write = new Write.Delete(table, selection(alias(), "USING"));
        } else {
            return null;
        }
        if (seesOtherClause()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    (cursor.sees(RETURNING) ? RETURNING : "ON CONFLICT") + " is not supported",
                    "UPSERT replaces the rows whose keys exist. A write returns how many rows it changed.");
        }
        return write;
    }

    private boolean seesOtherClause() {
        return cursor.sees(RETURNING) || cursor.sees("ON", "CONFLICT");
    }

    private Write insert(boolean upsert) {
        cursor.hint("Write " + (upsert ? "UPSERT" : "INSERT")
                + " INTO schema.table [(column, ...)] VALUES (value, ...), ... or SELECT ...");
        cursor.expect("INTO");
        TableReference table = parser.table();
        List<String> columns = new ArrayList<>();
        if (cursor.sees("(")
                && Stream.of("SELECT", "WITH", "FROM", "VALUES", "(").noneMatch(cursor.peek(1)::is)) {
            parser.list(() -> columns.add(cursor.name("a column")));
        }
        List<List<Expression>> rows = new ArrayList<>();
        String query = null;
        if (columns.isEmpty() && cursor.accept("DEFAULT", "VALUES")) {
            rows.add(List.of());
        } else if (cursor.accept("VALUES")) {
            do {
                List<Expression> row = new ArrayList<>();
                parser.list(() -> row.add(fragments.expression()));
                rows.add(row);
            } while (cursor.accept(","));
        } else {
            query = fragments.query(this::seesOtherClause);
        }
        return new Write.Insert(table, upsert, columns, rows, query);
    }

    private Write update() {
        cursor.hint("Write UPDATE schema.table SET column = value, ... [FROM other tables] [WHERE condition].");
        TableReference table = parser.table();
        String alias = alias();
        cursor.expect("SET");
        List<String> columns = new ArrayList<>();
        List<Expression> values = new ArrayList<>();
        do {
            columns.add(cursor.name("a column"));
            cursor.expect("=");
            values.add(fragments.expression("FROM", "WHERE", RETURNING));
        } while (cursor.accept(","));
        return new Write.Update(table, columns, values, selection(alias, "FROM"));
    }

    /** A bare alias must lead to a clause, so that a misspelt or forgotten WHERE never means every row. */
    private @Nullable String alias() {
        List<String> clauses = List.of("SET", "USING", "WHERE");
        boolean bare =
                clauses.stream().noneMatch(cursor::sees) && clauses.stream().anyMatch(cursor.peek(1)::is);
        return cursor.accept("AS") || (bare && !cursor.atStatementEnd()) ? cursor.name("an alias") : null;
    }

    private Write.Selection selection(@Nullable String alias, String beforeOtherTables) {
        String others = cursor.accept(beforeOtherTables) ? otherTables() : null;
        String condition = cursor.accept("WHERE") ? fragments.until("a condition", RETURNING) : null;
        return new Write.Selection(alias, others, condition);
    }

    private String otherTables() {
        String tables = fragments.text(
                "a table",
                () -> cursor.sees("AS", "OF") || AFTER_TABLES.stream().anyMatch(cursor::sees));
        if (cursor.sees("AS", "OF")) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "AS OF would also apply to the table that is being changed",
                    "Give the time to the table that needs it: table FOR SYSTEM_TIME AS OF time.");
        }
        return tables;
    }
}

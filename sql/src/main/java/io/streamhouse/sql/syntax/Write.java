package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.DataType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement that defines or writes a native table. Queries and conditions are kept as text, for DuckDB to parse. */
public sealed interface Write {
    /** One that names a table. */
    sealed interface OfTable extends Write {
        TableReference table();
    }

    /** One that changes a table's columns or their rules. */
    sealed interface OfColumn extends OfTable {
        String column();
    }

    /** {@code name type [NOT NULL] [DEFAULT expression]}. */
    record ColumnDefinition(String name, DataType type, boolean notNull, Expression byDefault) {}

    /** {@code CREATE SCHEMA [IF NOT EXISTS] name}. */
    record CreateSchema(String name, boolean ifNotExists) implements Write {}

    /** {@code DROP SCHEMA [IF EXISTS] name [CASCADE]}. */
    record DropSchema(String name, boolean ifExists, boolean cascade) implements Write {}

    /**
     * {@code CREATE TABLE [IF NOT EXISTS] table [(...)] [WITH (...)] [AS query]}.
     *
     * @param columns empty takes those of the query
     */
    record CreateTable(
            TableReference table,
            boolean ifNotExists,
            List<ColumnDefinition> columns,
            List<String> key,
            Map<String, String> options,
            @Nullable String query)
            implements OfTable {}

    /** {@code DROP TABLE [IF EXISTS] table [CASCADE]}. */
    record DropTable(TableReference table, boolean ifExists, boolean cascade) implements OfTable {}

    /**
     * {@code CREATE STREAM [IF NOT EXISTS] stream [(...)] [WITH (...)]}.
     *
     * @param columns empty means free fields
     */
    record CreateStream(
            TableReference table, boolean ifNotExists, List<ColumnDefinition> columns, Map<String, String> options)
            implements OfTable {}

    /** {@code TRUNCATE [TABLE] table}. */
    record Truncate(TableReference table) implements OfTable {}

    /** {@code ALTER TABLE table RENAME TO name}. */
    record RenameTable(TableReference table, TableReference to) implements OfTable {}

    /** {@code ALTER TABLE table ADD [COLUMN] [IF NOT EXISTS] definition}. */
    record AddColumn(TableReference table, ColumnDefinition definition, boolean ifNotExists) implements OfColumn {
        @Override
        public String column() {
            return definition.name();
        }
    }

    /** {@code ALTER TABLE table DROP [COLUMN] [IF EXISTS] column}. */
    record DropColumn(TableReference table, String column, boolean ifExists) implements OfColumn {}

    /** {@code ALTER TABLE table RENAME [COLUMN] column TO name}. */
    record RenameColumn(TableReference table, String column, String to) implements OfColumn {}

    /** {@code ALTER TABLE table ALTER [COLUMN] column [SET DATA] TYPE type}. */
    record SetType(TableReference table, String column, DataType type) implements OfColumn {}

    /** {@code ALTER TABLE table ALTER [COLUMN] column SET DEFAULT expression | DROP DEFAULT}. */
    record SetDefault(TableReference table, String column, Expression byDefault) implements OfColumn {}

    /** {@code ALTER TABLE table ALTER [COLUMN] column SET | DROP NOT NULL}. */
    record SetNotNull(TableReference table, String column, boolean notNull) implements OfColumn {}

    /**
     * {@code INSERT | UPSERT INTO table [(columns)] VALUES ... | query}.
     *
     * @param columns empty means all
     * @param values the rows, unless there is a query; {@code DEFAULT VALUES} is one empty row
     */
    record Insert(
            TableReference table,
            boolean upsert,
            List<String> columns,
            List<List<Expression>> values,
            @Nullable String query)
            implements OfTable {}

    /** {@code UPDATE table [[AS] alias] SET column = expression, ... [FROM tables] [WHERE condition]}. */
    record Update(TableReference table, List<String> columns, List<Expression> values, Selection rows)
            implements OfTable {}

    /** {@code DELETE FROM table [[AS] alias] [USING tables] [WHERE condition]}. */
    record Delete(TableReference table, Selection rows) implements OfTable {}

    /** Which rows of a table a statement changes. */
    record Selection(
            @Nullable String alias,
            @Nullable String otherTables,
            @Nullable String condition) {}
}

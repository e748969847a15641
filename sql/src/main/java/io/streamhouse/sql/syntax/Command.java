package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Tier;
import java.util.List;
import java.util.Map;

/**
 * A statement that changes the catalog or waits on it. Unquoted source names are in lower case. Options keep their
 * order, have names in lower case, and are not yet checked.
 */
public sealed interface Command extends Statement {
    /** One that only makes sense for a source. */
    sealed interface OfSource extends Command {
        String name();
    }

    /** One about who may do what. */
    record Govern(Governance governance) implements Command {}

    /** One that defines or writes a native table. */
    record WriteTable(Write write) implements Command {}

    /**
     * {@code CREATE SOURCE [IF NOT EXISTS] name FROM kind 'url' [FOR TABLES (...)] [WITH (...)]}.
     *
     * @param tables as the source names them; empty means all
     */
    record CreateSource(
            String name,
            boolean ifNotExists,
            SourceKind kind,
            String url,
            List<TableReference> tables,
            Map<String, String> options)
            implements OfSource {
        @Override
        public String toString() {
            return "CreateSource[name=" + name + ", kind=" + kind + ", tables=" + tables + "]";
        }
    }

    /** {@code CHECK SOURCE ...}: the checks of that statement, which does not run. */
    record CheckSource(CreateSource create) implements Command {}

    /** {@code DROP SOURCE [IF EXISTS] name [CASCADE]}. */
    record DropSource(String name, boolean ifExists, boolean cascade) implements OfSource {}

    /**
     * {@code DROP kind [IF EXISTS] name [CASCADE]}, of a continuous object.
     *
     * @param kind as the catalog stores it, such as {@code MATERIALIZED_VIEW}
     */
    record DropObject(String kind, TableReference name, boolean ifExists, boolean cascade) implements Command {}

    /** {@code CREATE REFLEX [IF NOT EXISTS] name ...}. */
    record CreateReflex(String name, boolean ifNotExists, ReflexClauses clauses) implements Command {}

    /** {@code CREATE SINK [IF NOT EXISTS] name FROM table INTO KAFKA 'url' [WITH (...)]}. */
    record CreateSink(String name, boolean ifNotExists, TableReference table, String url, Map<String, String> options)
            implements Command {
        @Override
        public String toString() {
            return "CreateSink[name=" + name + ", table=" + table + "]";
        }
    }
    /**
     * {@code CREATE STREAM name ... AS query}, or with a key {@code CREATE STREAMING TABLE}.
     *
     * @param query in Flink's dialect
     */
    record Derive(
            TableReference name,
            boolean ifNotExists,
            List<String> key,
            Map<String, String> options,
            String query,
            Emit emit)
            implements Command {}

    /** {@code CREATE [OR REPLACE] [SYSTEM] FUNCTION [IF NOT EXISTS] name ...}. */
    record CreateFunction(TableReference name, boolean system, boolean replace, boolean ifNotExists, FunctionBody body)
            implements Command {}

    /** {@code DROP [SYSTEM] FUNCTION [IF EXISTS] name [CASCADE]}. */
    record DropFunction(TableReference name, boolean system, boolean ifExists, boolean cascade) implements Command {}

    /** {@code [EXPLAIN] CREATE MATERIALIZED VIEW [IF NOT EXISTS] name [WITH (...)] AS query}. */
    record CreateView(
            TableReference name, boolean ifNotExists, Map<String, String> options, Query query, boolean explain)
            implements Command {}

    /** {@code EXPLAIN MATERIALIZED VIEW name}. */
    record ExplainView(TableReference name) implements Command {}

    /** {@code REFRESH MATERIALIZED VIEW name}. */
    record RefreshView(TableReference name) implements Command {}

    /** {@code ALTER SOURCE name PAUSE}. */
    record PauseSource(String name) implements OfSource {}

    /** {@code ALTER SOURCE name RESUME}. */
    record ResumeSource(String name) implements OfSource {}

    /** {@code ALTER SOURCE name SET (...)}. */
    record AlterSourceSet(String name, Map<String, String> options) implements OfSource {
        @Override
        public String toString() {
            return "AlterSourceSet[name=" + name + ", options=" + options.keySet() + "]";
        }
    }

    /** {@code SYNC source [TO tier]}. */
    record Sync(String source, Tier tier) implements Command {}

    /** {@code ALTER TABLE table SET (...)}. */
    record AlterTableSet(TableReference table, Map<String, String> options) implements Command {}

    /** {@code RESYNC TABLE table}. */
    record ResyncTable(TableReference table) implements Command {}

    /** {@code VERIFY source}. */
    record VerifySource(String name) implements OfSource {}

    /** {@code VERIFY TABLE table}. */
    record VerifyTable(TableReference table) implements Command {}

    /** {@code ERASE FROM table WHERE condition}. */
    record Erase(TableReference table, String condition) implements Command {}

    /** {@code ALTER TIERING PAUSE}. */
    record PauseTiering() implements Command {}

    /** {@code ALTER TIERING RESUME}. */
    record ResumeTiering() implements Command {}
}

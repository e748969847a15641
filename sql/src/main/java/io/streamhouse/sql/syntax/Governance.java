package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.TableReference;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement about who may do what. Unquoted names are in lower case. Conditions and masks are kept as text, for DuckDB to parse. */
public sealed interface Governance {
    /** What a grant is on. */
    enum Level {
        TABLE,
        SCHEMA,
        SOURCE,
        WORKSPACE
    }

    /** {@code CREATE WORKSPACE [IF NOT EXISTS] name}. */
    record CreateWorkspace(String name, boolean ifNotExists) implements Governance {}

    /** {@code DROP WORKSPACE [IF EXISTS] name}. */
    record DropWorkspace(String name, boolean ifExists) implements Governance {}

    /** {@code CREATE USER name [WITH (expires = 'duration')]}. */
    record CreateUser(String name, @Nullable Duration lifetime) implements Governance {}

    /** {@code DROP USER [IF EXISTS] name}. */
    record DropUser(String name, boolean ifExists) implements Governance {}

    /** {@code CREATE ROLE [IF NOT EXISTS] name}. */
    record CreateRole(String name, boolean ifNotExists) implements Governance {}

    /** {@code DROP ROLE [IF EXISTS] name}. */
    record DropRole(String name, boolean ifExists) implements Governance {}

    /** {@code CREATE TOKEN name FOR user [WITH (expires = 'duration')]}. */
    record CreateToken(String name, String user, @Nullable Duration lifetime) implements Governance {}

    /** {@code DROP TOKEN [IF EXISTS] name FOR user}. */
    record DropToken(String name, String user, boolean ifExists) implements Governance {}

    /** {@code GRANT roles TO members}, or {@code REVOKE roles FROM members}. */
    record SetRoles(List<String> roles, List<String> members, boolean held) implements Governance {}

    /**
     * {@code GRANT privileges ON level name TO grantees}, or {@code REVOKE ... FROM grantees}.
     *
     * @param privileges empty for {@code ALL}
     * @param object without a schema, unless it is a table's name
     */
    record SetPrivileges(
            Set<Privilege> privileges, Level level, TableReference object, List<String> grantees, boolean held)
            implements Governance {}

    /** {@code CREATE ROW FILTER name ON table FOR grantee USING (condition)}. */
    record CreateRowFilter(String name, TableReference table, String grantee, String condition) implements Governance {}

    /** {@code DROP ROW FILTER [IF EXISTS] name ON table}. */
    record DropRowFilter(String name, TableReference table, boolean ifExists) implements Governance {}

    /** {@code ALTER TABLE table CLASSIFY column AS classification}. */
    record Classify(TableReference table, String column, String classification) implements Governance {}

    /** {@code ALTER TABLE table DECLASSIFY column [AS classification]}. */
    record Declassify(
            TableReference table, String column, @Nullable String classification) implements Governance {}

    /** {@code CREATE MASK name ON classification FOR grantee USING expression}. */
    record CreateMask(String name, String classification, String grantee, String expression) implements Governance {}

    /** {@code DROP MASK [IF EXISTS] name}. */
    record DropMask(String name, boolean ifExists) implements Governance {}
}

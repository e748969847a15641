package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.TableReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the statements about who may do what. */
final class GovernanceParser {
    private static final String EXPIRES = "expires";

    private final Parser parser;
    private final Cursor cursor;
    private final Fragments fragments;

    GovernanceParser(Parser parser, Cursor cursor, Fragments fragments) {
        this.parser = parser;
        this.cursor = cursor;
        this.fragments = fragments;
    }

    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Governance statement() {
        if (cursor.sees("GRANT") || cursor.sees("REVOKE")) {
            return grant(cursor.take().is("GRANT"));
        }
        return cursor.sees("CREATE") ? creation() : cursor.sees("DROP") ? removal() : null;
    }

    /** What follows {@code ALTER TABLE table}, or null with nothing taken. */
    @Nullable
    Governance alteration(TableReference table) {
        if (!cursor.sees("CLASSIFY") && !cursor.sees("DECLASSIFY")) {
            return null;
        }
        cursor.hint("Write ALTER TABLE schema.table CLASSIFY column AS pii, or DECLASSIFY column [AS pii].");
        boolean adds = cursor.take().is("CLASSIFY");
        String column = cursor.name("a column");
        if (!adds && cursor.atStatementEnd()) {
            return new Governance.Declassify(table, column, null);
        }
        cursor.expect("AS");
        return adds
                ? new Governance.Classify(table, column, classification())
                : new Governance.Declassify(table, column, classification());
    }

    private @Nullable Governance creation() {
        if (begins("CREATE WORKSPACE", "[IF NOT EXISTS] name")) {
            boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
            return new Governance.CreateWorkspace(name(), ifNotExists);
        }
        if (begins("CREATE ROLE", "[IF NOT EXISTS] name")) {
            boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
            return new Governance.CreateRole(name(), ifNotExists);
        }
        if (begins(
                "CREATE USER", "name [WITH (expires = '30d')]. It returns the user's token, which is the password")) {
            return new Governance.CreateUser(name(), lifetime());
        }
        if (begins("CREATE TOKEN", "name FOR user [WITH (expires = '30d')]")) {
            return new Governance.CreateToken(name(), grantee(), lifetime());
        }
        if (begins("CREATE ROW FILTER", "name ON schema.table FOR role USING (condition)")) {
            return new Governance.CreateRowFilter(name(), table(), grantee(), using("a condition"));
        }
        if (begins("CREATE MASK", "name ON classification FOR role USING expression")) {
            String name = name();
            cursor.expect("ON");
            return new Governance.CreateMask(name, classification(), grantee(), using("an expression"));
        }
        return null;
    }

    private @Nullable Governance removal() {
        for (String kind : List.of("WORKSPACE", "USER", "ROLE", "TOKEN", "ROW FILTER", "MASK")) {
            String rest = kind.equals("TOKEN") ? " FOR user" : kind.equals("ROW FILTER") ? " ON schema.table" : "";
            if (begins("DROP " + kind, "[IF EXISTS] name" + rest)) {
                boolean ifExists = cursor.accept("IF", "EXISTS");
                String name = name();
                return switch (kind) {
                    case "WORKSPACE" -> new Governance.DropWorkspace(name, ifExists);
                    case "USER" -> new Governance.DropUser(name, ifExists);
                    case "ROLE" -> new Governance.DropRole(name, ifExists);
                    case "TOKEN" -> new Governance.DropToken(name, grantee(), ifExists);
                    case "MASK" -> new Governance.DropMask(name, ifExists);
                    default -> new Governance.DropRowFilter(name, table(), ifExists);
                };
            }
        }
        return null;
    }

    private Governance grant(boolean held) {
        String verb = held ? "GRANT" : "REVOKE";
        String towards = held ? "TO" : "FROM";
        cursor.hint("Write " + verb + " role " + towards + " user, or " + verb
                + " SELECT ON schema.table | SCHEMA name | SOURCE name | WORKSPACE name " + towards + " role.");
        if (!cursor.sees("ALL") && Stream.of(Privilege.values()).noneMatch(each -> cursor.sees(each.name()))) {
            List<String> roles = names();
            cursor.expect(towards);
            return new Governance.SetRoles(roles, names(), held);
        }
        Set<Privilege> privileges = EnumSet.noneOf(Privilege.class);
        if (cursor.accept("ALL")) {
            cursor.accept("PRIVILEGES");
        } else {
            do {
                privileges.add(cursor.oneOf(Privilege.values()));
            } while (cursor.accept(","));
        }
        cursor.expect("ON");
        Governance.Level level = level(towards);
        TableReference object = level == Governance.Level.TABLE ? parser.table() : new TableReference(null, name());
        cursor.expect(towards);
        return new Governance.SetPrivileges(Set.copyOf(privileges), level, object, names(), held);
    }

    /** A table, or its schema, may have one of these words as its name. */
    private Governance.Level level(String towards) {
        if (cursor.accept("ALL", "TABLES", "IN", "SCHEMA")) {
            return Governance.Level.SCHEMA;
        }
        if (!cursor.peek(1).is(".") && !cursor.peek(1).is(towards) && !cursor.accept("STREAM")) {
            return cursor.oneOf(Governance.Level.values());
        }
        return Governance.Level.TABLE;
    }

    private boolean begins(String words, String rest) {
        boolean begins = cursor.accept(words.split(" ", -1));
        if (begins) {
            cursor.hint("Write " + words + " " + rest + ".");
        }
        return begins;
    }

    private @Nullable Duration lifetime() {
        Map<String, String> options = cursor.accept("WITH") ? parser.options() : Map.of();
        if (!Set.of(EXPIRES).containsAll(options.keySet())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, "A token's only option is expires", "Write WITH (expires = '30d').");
        }
        String text = options.get(EXPIRES);
        return text == null ? null : Durations.parse(EXPIRES, text);
    }

    private String name() {
        return cursor.foldedName("a name");
    }

    private List<String> names() {
        List<String> names = new ArrayList<>();
        do {
            names.add(name());
        } while (cursor.accept(","));
        return List.copyOf(names);
    }

    /** Always in lower case, so that a mask cannot miss its columns by its spelling. */
    private String classification() {
        return cursor.name("a classification").toLowerCase(Locale.ROOT);
    }

    private String grantee() {
        cursor.expect("FOR");
        return name();
    }

    private TableReference table() {
        cursor.expect("ON");
        return parser.table();
    }

    private String using(String what) {
        cursor.expect("USING");
        return fragments.until(what);
    }
}

package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Token.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Postgres's functions about the session and the catalog, each as an expression that queries can run. */
final class Functions {
    /** Those that may be written without brackets. */
    static final Set<String> KEYWORDS = Set.of("current_user", "session_user", "current_schema", "current_catalog");

    private static final Set<String> OF_SESSION = Set.of(
            "version",
            "pg_get_userbyid",
            "current_database",
            "current_schemas",
            "pg_backend_pid",
            "current_setting",
            "pg_table_is_visible");
    private static final Pattern ARGUMENT = Pattern.compile("#(\\d)");
    private static final String NO_TEXT = "CAST(NULL AS VARCHAR)";
    private static final Map<String, String> TEMPLATES = templates();

    private final SessionState state;
    private final int processId;

    Functions(SessionState state, int processId) {
        this.state = state;
        this.processId = processId;
    }

    boolean knows(String name) {
        return KEYWORDS.contains(name) || OF_SESSION.contains(name) || TEMPLATES.containsKey(name);
    }

    /** For a function that it knows. */
    String expand(String name, List<String> arguments) {
        Session session = state.variables().session();
        String schema = session.schema() == null ? NO_TEXT : SqlText.string(session.schema());
        return switch (name) {
            case "version" -> "'PostgreSQL " + Variables.VERSION + " (Streamhouse)'";
            case "current_user", "session_user", "pg_get_userbyid" ->
                SqlText.string(session.principal().name());
            case "current_database", "current_catalog" ->
                SqlText.string(session.principal().workspace());
            case "current_schema" -> schema;
            case "current_schemas" ->
                fill("list_filter([CASE WHEN #1 THEN 'pg_catalog' END, ", arguments) + schema
                        + "], lambda \"$s\": \"$s\" IS NOT NULL)";
            case "pg_backend_pid" -> "CAST(" + processId + " AS INTEGER)";
            case "current_setting" -> setting(arguments);
            // A session without a schema has none to prefer, so listings show them all.
            case "pg_table_is_visible" ->
                session.schema() == null
                        ? "true"
                        : "(" + lookUp("schema", fill("#1", arguments)) + " = lower(" + schema + "))";
            default -> fill(Objects.requireNonNull(TEMPLATES.get(name)), arguments);
        };
    }

    /** A cast to one of the types that turn a name into an oid, and an oid into a name. */
    String registered(String type, String operand) {
        Words words = new Words(operand);
        if (words.size() != 1 || words.get(0).kind() != Kind.STRING) {
            return lookUp("name", operand);
        }
        String name = words.get(0).value();
        if (name.matches("\\d{1,10}")) {
            return name;
        }
        if (type.equals("regproc")) {
            return SqlText.string(name.replace("pg_catalog.", ""));
        }
        if (type.equals("regclass")) {
            return "CAST("
                    + ObjectNames.relation(state.catalog(), state.variables().session(), name) + " AS BIGINT)";
        }
        String key = type.equals("regnamespace")
                ? String.join(".", ObjectNames.parts(name))
                : SqlText.fold(name.replace("\"", "").replace("pg_catalog.", ""));
        return "(SELECT min(\"$oid\") FROM " + PgCatalog.OBJECTS + " WHERE \"$kind\" = '" + type + "' AND "
                + SqlText.string(key) + " IN (\"$key\", \"$short\"))";
    }

    private String setting(List<String> arguments) {
        Words name = new Words(fill("#1", arguments));
        if (name.size() != 3 || name.get(1).kind() != Kind.STRING) {
            throw Refusal.unsupported("current_setting of a computed name", "Give the name as a string.");
        }
        return SqlText.string(state.show(name.get(1).value().toLowerCase(Locale.ROOT)));
    }

    private static String fill(String template, List<String> arguments) {
        return ARGUMENT.matcher(template).replaceAll(place -> {
            int index = Integer.parseInt(place.group(1)) - 1;
            return Matcher.quoteReplacement(index < arguments.size() ? "(" + arguments.get(index) + ")" : "NULL");
        });
    }

    private static String lookUp(String what, String oid) {
        return "(SELECT min(\"$" + what + "\") FROM " + PgCatalog.OBJECTS + " WHERE \"$oid\" = " + oid + ")";
    }

    private static Map<String, String> templates() {
        Map<String, String> all = new HashMap<>();
        for (String name :
                "obj_description col_description shobj_description pg_get_expr pg_get_viewdef pg_get_partkeydef pg_get_triggerdef pg_get_ruledef pg_get_serial_sequence pg_get_statisticsobjdef_columns pg_get_function_result pg_get_function_arguments"
                        .split(" ", -1)) {
            all.put(name, NO_TEXT);
        }
        for (String name : "pg_type_is_visible pg_function_is_visible has_schema_privilege has_database_privilege"
                .split(" ", -1)) {
            all.put(name, "true");
        }
        for (String name : "pg_table_size pg_relation_size pg_total_relation_size pg_database_size".split(" ", -1)) {
            all.put(name, "CAST(NULL AS BIGINT)");
        }
        all.put("pg_relation_is_publishable", "false");
        all.put("pg_is_in_recovery", "false");
        all.put("pg_encoding_to_char", "'UTF8'");
        all.put("array_upper", "nullif(len(#1), 0)");
        all.put(
                "quote_ident",
                "CASE WHEN regexp_full_match(#1, '[a-z_][a-z0-9_]*') THEN #1 ELSE '\"' || replace(#1, '\"', '\"\"') || '\"' END");
        all.put("_pg_expandarray", "unnest(list_transform(#1, lambda \"$x\", \"$n\": {'x': \"$x\", 'n': \"$n\"}))");
        all.put("pg_get_constraintdef", lookUp("definition", "#1"));
        all.put(
                "pg_get_indexdef",
                "CASE WHEN #2 > 0 THEN (" + lookUp("columns", "#1") + ")[#2] ELSE " + lookUp("definition", "#1")
                        + " END");
        all.put(
                "format_type",
                "replace(" + lookUp("name", "#1")
                        + ", 'numeric', CASE WHEN #2 >= 4 THEN 'numeric(' || ((#2 - 4) >> 16) || ',' || ((#2 - 4) & 65535) || ')' ELSE 'numeric' END)");
        return Map.copyOf(all);
    }
}

package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.Settings;
import io.streamhouse.sql.syntax.Setting;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What SET changes and SHOW shows: Streamhouse's settings, and those of Postgres that clients rely on. A value that
 * would change how results read is refused, not ignored.
 */
record Variables(Session session, Map<String, String> changed) {
    static final String VERSION = "14.0";
    static final String ISOLATION = "default_transaction_isolation";
    static final String READ_ONLY = "default_transaction_read_only";
    static final String LEVELS = "read uncommitted|read committed|repeatable read|serializable";
    private static final String TIME = "\\d{1,9} ?(ms|s|min|h|d)?";

    /**
     * One of Postgres's settings.
     *
     * @param accepted a pattern for the values that it can take
     * @param fixed whether those all mean the same as its initial value
     * @param reported whether clients are told of its value unasked
     */
    record Variable(String name, String initial, String accepted, boolean fixed, boolean reported) {}

    static final List<Variable> KNOWN = List.of(
            new Variable("server_version", VERSION, "", true, true),
            new Variable("server_version_num", "140000", "", true, false),
            new Variable("server_encoding", "UTF8", "", true, true),
            new Variable("client_encoding", "UTF8", "utf-?8|unicode|sql_ascii", true, true),
            new Variable("DateStyle", "ISO, MDY", "iso(, ?(mdy|ymd|dmy))?", true, true),
            new Variable("IntervalStyle", "postgres", "postgres", true, true),
            new Variable("TimeZone", "UTC", "(etc/)?(utc|gmt)|z|[+-]?00?(:00)?", true, true),
            new Variable("integer_datetimes", "on", "", true, true),
            new Variable("standard_conforming_strings", "on", "on|true", true, true),
            new Variable("application_name", "", ".{0,256}", false, true),
            new Variable("bytea_output", "hex", "hex", true, false),
            new Variable("extra_float_digits", "1", "[123]", false, false),
            new Variable("client_min_messages", "notice", "debug[1-5]?|log|notice|warning|error", false, false),
            new Variable("statement_timeout", "0", TIME, false, false),
            new Variable("lock_timeout", "0", TIME, false, false),
            new Variable("idle_in_transaction_session_timeout", "0", "0", true, false),
            new Variable("max_identifier_length", "63", "", true, false),
            new Variable("max_index_keys", "32", "", true, false),
            new Variable(ISOLATION, "read committed", LEVELS, false, false),
            new Variable(READ_ONLY, "off", "on|off|true|false", false, true));

    Variables with(Session next) {
        return new Variables(next, changed);
    }

    /** With null, resets it. */
    Variables with(String name, @Nullable String value) {
        if (name.equalsIgnoreCase("search_path")) {
            return with(session.withSchema(value == null ? null : onlySchema(value)));
        }
        Variable variable = find(name);
        if (variable == null) {
            return with(Settings.with(session, Setting.named(name), value));
        }
        if (value != null && (variable.accepted().isEmpty() || !value.matches("(?is)" + variable.accepted()))) {
            throw Refusal.unsupported("That value of " + variable.name(), "Its value here is '" + get(name) + "'.");
        }
        Map<String, String> next = new HashMap<>(changed);
        next.put(variable.name(), value == null || variable.fixed() ? variable.initial() : value);
        return new Variables(session, next);
    }

    String get(String name) {
        if (name.equalsIgnoreCase("search_path")) {
            return Objects.requireNonNullElse(session.schema(), "");
        }
        Variable variable = find(name);
        return variable == null
                ? Settings.of(session).getOrDefault(Setting.named(name).sql(), "")
                : changed.getOrDefault(variable.name(), variable.initial());
    }

    /** Zero for none. */
    Duration statementTimeout() {
        String value = get("statement_timeout").toLowerCase(Locale.ROOT);
        int digits = (int) value.chars().takeWhile(Character::isDigit).count();
        return Duration.of(
                Long.parseLong(value.substring(0, digits)),
                switch (value.substring(digits).strip()) {
                    case "s" -> ChronoUnit.SECONDS;
                    case "min" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    case "d" -> ChronoUnit.DAYS;
                    default -> ChronoUnit.MILLIS;
                });
    }

    private static @Nullable Variable find(String name) {
        return KNOWN.stream()
                .filter(variable -> variable.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
    }

    /** Tools add the usual entries of Postgres's path to the schema that they want. */
    private @Nullable String onlySchema(String path) {
        List<String> schemas = Arrays.stream(path.split(","))
                .map(each -> each.strip().replace("\"", ""))
                .filter(each -> !Set.of("", "$user", "pg_catalog").contains(each))
                .toList();
        if (schemas.stream().skip(1).anyMatch(each -> !each.equals("public"))) {
            throw Refusal.unsupported(
                    "A search_path of several schemas", "Name one, and write schema.table for the others.");
        }
        return schemas.isEmpty()
                ? null
                : Settings.with(session, Setting.SCHEMA, schemas.get(0)).schema();
    }
}

package io.streamhouse.server.postgres;

import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Rewrites what is peculiar to Postgres in the queries that its clients ask about a database. The result is an ordinary
 * query, checked and limited like any other. Operators and casts are touched only if the query reads the catalog.
 */
final class Dialect {
    private static final int DEEPEST = 500;
    private static final Set<String> SCHEMAS = Set.of("pg_catalog", "information_schema");
    private static final Set<String> CLAUSES = Set.of(
            "from",
            "where",
            "group",
            "having",
            "order",
            "limit",
            "offset",
            "union",
            "intersect",
            "except",
            "window",
            "qualify");
    private static final Set<String> AFTER_TABLE =
            Set.of("", ",", ")", "join", "left", "right", "inner", "full", "cross", "natural", "on", "using");
    private static final Set<String> NO_CALLS =
            Set.of("select", "where", "and", "or", "not", "on", "when", "then", "else", "case", "from", "join", "by");
    private static final Map<String, String> TYPES = Map.of("oid", "BIGINT", "name", "VARCHAR", "char", "VARCHAR");

    private final Words words;
    private final Functions functions;
    private final boolean catalog;
    private int at;
    private int depth;
    private boolean expanded;

    private Dialect(Words words, Functions functions) {
        this.words = words;
        this.functions = functions;
        catalog = IntStream.range(0, words.size()).anyMatch(index -> isSchema(index) || isBareTable(index));
    }

    static String translate(String text, Words words, SessionState state, int processId) {
        Dialect dialect = new Dialect(words, new Functions(state, processId));
        String translated = String.join(",", dialect.list());
        // With brackets that do not pair, the parser has the better message.
        return dialect.at == words.size() && (dialect.catalog || dialect.expanded) ? translated : text;
    }

    /** The parts between commas, up to a closing bracket. */
    private List<String> list() {
        List<String> parts = new ArrayList<>();
        StringBuilder part = new StringBuilder();
        String clause = "";
        long length = 0;
        while (at < words.size() && !words.are(at, ")") && !words.are(at, "]")) {
            String word = words.word(at);
            if (word.equals(",")) {
                parts.add(part.toString());
                part.setLength(0);
                at++;
                continue;
            }
            clause = word.equals("select") || CLAUSES.contains(word) ? word : clause;
            boolean first = words.are(at - 1, "select") || words.are(at - 1, ",");
            int start = at;
            String operand = words.gap(at) + matched(clause.equals("from"));
            part.append(operand);
            if (first
                    && clause.equals("select")
                    && (at == words.size()
                            || words.are(at, ",")
                            || words.are(at, ")")
                            || CLAUSES.contains(words.word(at)))) {
                part.append(label(start));
            }
            length += operand.length();
            requireShort(length);
        }
        parts.add(part.toString());
        return parts;
    }

    /** Postgres names a column after the function that fills it. */
    private String label(int start) {
        int name = isSchema(start) ? start + 2 : start;
        boolean alone = at == name + 1
                ? Functions.KEYWORDS.contains(words.word(name))
                : words.are(name + 1, "(") && words.are(at - 1, ")") && functions.knows(words.word(name));
        return alone ? " AS " + SqlText.name(words.word(name)) + " " : "";
    }

    /** An operand, with the match against a regular expression that it may be the subject of. DuckDB's must match the whole text. */
    private String matched(boolean inFrom) {
        String subject = cast(inFrom);
        int sign = at + (words.are(at, "operator", "(", "pg_catalog", ".") ? 4 : 0);
        boolean negated = words.are(sign, "!");
        int tilde = negated ? sign + 1 : sign;
        if (!catalog
                || !words.are(tilde, "~")
                || words.are(tilde + 1, "~")
                || subject.equals("~")
                || subject.equals("!")) {
            return subject;
        }
        boolean anyCase = words.are(tilde + 1, "*");
        at = tilde + 1 + (anyCase ? 1 : 0) + (sign > at ? 1 : 0);
        return (negated ? " (NOT " : " (") + "regexp_matches(" + subject + ", " + cast(false)
                + (anyCase ? ", 'i'))" : "))");
    }

    private String cast(boolean inFrom) {
        String operand = operand(inFrom);
        while (catalog && (words.are(at, ":", ":") || words.are(at, "collate"))) {
            boolean collation = words.are(at, "collate");
            at += collation ? 1 : 2;
            at += isSchema(at) ? 2 : 0;
            String type = words.get(at++).value().toLowerCase(Locale.ROOT);
            if (!collation) {
                operand = type.startsWith("reg")
                        ? functions.registered(type, operand)
                        : operand + "::" + TYPES.getOrDefault(type, words.source(at - 1));
            }
            requireShort(operand.length());
        }
        return operand;
    }

    private String operand(boolean inFrom) {
        if (words.are(at, "(") || words.are(at, "[")) {
            return suffixed(bracketed());
        }
        if (words.are(at, "operator", "(", "pg_catalog", ".")) {
            StringBuilder sign = new StringBuilder(" ");
            for (at += 4; at < words.size() && !words.are(at, ")"); at++) {
                sign.append(words.source(at));
            }
            at++;
            return sign + " ";
        }
        if (catalog && isArray(at)) {
            return array();
        }
        String schema = isSchema(at) ? SqlText.fold(words.get(at).value()) : null;
        boolean bare = inFrom && isBareTable(at);
        at += schema == null ? 0 : 2;
        String name = words.word(at);
        boolean afterDot = schema == null && words.are(at - 1, ".");
        if (name.equals("pg_get_keywords") && words.are(at + 1, "(", ")")) {
            String keywords = "sys.\"pg_catalog.pg_get_keywords\"";
            at += 3;
            return keywords;
        }
        if (bare || (schema != null && inFrom && !words.are(at + 1, "(") && !words.are(at + 1, "."))) {
            return table(schema == null ? "pg_catalog" : schema);
        }
        boolean named = words.get(at).kind() == Kind.WORD || words.get(at).kind() == Kind.QUOTED_NAME;
        String source = words.source(at++);
        if (!named || NO_CALLS.contains(name)) {
            return source;
        }
        if (words.are(at, "(") && !afterDot && functions.knows(name)) {
            return suffixed(expansion(name, inside()));
        }
        if (Functions.KEYWORDS.contains(name) && !afterDot && !words.are(at - 2, "as")) {
            return expansion(name, List.of());
        }
        String operand = suffixed(words.are(at, "(") ? source + words.gap(at) + bracketed() : source);
        return catalog && inFrom && (name.equals("unnest") || name.equals("generate_series"))
                ? operand + columnAlias()
                : operand;
    }

    private String expansion(String name, List<String> arguments) {
        expanded = true;
        return " (" + functions.expand(name, arguments) + ")";
    }

    /** With the fields and subscripts that follow. */
    private String suffixed(String operand) {
        StringBuilder text = new StringBuilder(operand);
        while (words.are(at, "[") || (words.are(at, ".") && at + 1 < words.size())) {
            text.append(words.gap(at));
            if (words.are(at, "[")) {
                text.append(bracketed());
            } else {
                text.append('.').append(words.gap(at + 1)).append(words.source(at + 1));
                at += 2;
            }
        }
        return text.toString();
    }

    private String bracketed() {
        String opening = words.source(at);
        String inside = String.join(",", inside());
        return opening + inside + words.source(at - 1);
    }

    private List<String> inside() {
        if (++depth > DEEPEST) {
            throw new Refusal("54001", "The query nests too deeply", "Flatten it.");
        }
        at++;
        List<String> parts = list();
        at++;
        depth--;
        return parts;
    }

    private String table(String schema) {
        String name = SqlText.fold(words.get(at++).value());
        if (!PgCatalog.has(schema + "." + name)) {
            throw new Refusal(
                    "42P01",
                    "The catalog has no table " + schema + "." + name,
                    "The schema sys has Streamhouse's own system tables.");
        }
        return "sys." + SqlText.name(schema + "." + name) + (hasAlias() ? "" : " AS " + SqlText.name(name) + " ");
    }

    /** In Postgres the alias of a function's rows also names their column. */
    private String columnAlias() {
        int alias = words.are(at, "as") ? at + 1 : at;
        if (!hasAlias() || words.are(at, "with") || words.are(alias + 1, "(")) {
            return "";
        }
        at = alias + 1;
        return " AS " + words.source(alias) + "(" + words.source(alias) + ")";
    }

    /** Whether a string stands there for an array. */
    private boolean isArray(int index) {
        return words.get(index).kind() == Kind.STRING
                && words.get(index).value().startsWith("{")
                && ((words.are(index + 1, ":", ":") && words.are(index + (isSchema(index + 3) ? 6 : 4), "["))
                        || words.are(index - 2, "any", "(")
                        || words.are(index - 2, "all", "("));
    }

    private String array() {
        try {
            return Literals.elements(words.get(at++).value()).stream()
                    .map(each -> each == null ? "NULL" : SqlText.string(each))
                    .collect(Collectors.joining(", ", "([", "])"));
        } catch (IllegalArgumentException e) {
            throw new Refusal("22P02", "A string is not an array of one dimension", "Write it as ['a', 'b'].");
        }
    }

    private boolean hasAlias() {
        return words.get(at).kind() == Kind.QUOTED_NAME
                || !(AFTER_TABLE.contains(words.word(at)) || CLAUSES.contains(words.word(at)));
    }

    private boolean isSchema(int index) {
        return words.are(index + 1, ".")
                && !words.are(index - 1, ".")
                && words.get(index).kind() != Kind.STRING
                && SCHEMAS.contains(SqlText.fold(words.get(index).value()));
    }

    private boolean isBareTable(int index) {
        return words.word(index).startsWith("pg_")
                && Set.of("from", "join", ",").contains(words.word(index - 1))
                && !words.are(index + 1, ".")
                && PgCatalog.has("pg_catalog." + words.word(index));
    }

    private static void requireShort(long length) {
        if (length > Wire.LONGEST_MESSAGE_BYTES) {
            throw new Refusal("54000", "The query is too long", "Call fewer of the catalog's functions.");
        }
    }
}

package io.streamhouse.sql.kql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.kql.grammar.KqlLexer;
import io.streamhouse.sql.kql.grammar.KqlParser.JsonContext;
import io.streamhouse.sql.kql.grammar.KqlParser.LiteralContext;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Iterator;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.tree.TerminalNode;

/** The values that a query spells out. */
final class Literals {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|x\\p{XDigit}{2}|.)", Pattern.DOTALL);
    private static final Pattern GUID = Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");
    private static final Pattern DECIMAL = Pattern.compile("[-+]?\\d{1,38}(\\.\\d{0,38})?([eE][-+]?\\d\\d?)?");
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private Literals() {}

    /** The sign is "-" or nothing, and only a number or a timespan takes it. */
    static Value of(String sign, LiteralContext literal) {
        if (literal.json() != null) {
            return dynamic(json(literal.json()));
        }
        String text = literal.start.getText();
        return Problem.at(literal.start, () -> switch (literal.start.getType()) {
            case KqlLexer.LONG -> typed(Type.LONG, sign + text);
            case KqlLexer.REAL -> typed(Type.REAL, sign + text);
            case KqlLexer.TIMESPAN -> typed(Type.TIMESPAN, sign + text);
            case KqlLexer.BOOLEAN -> typed(Type.BOOL, text);
            case KqlLexer.TYPED -> typed(text);
            default -> Value.of(literal.STRING().stream().map(Literals::string).collect(Collectors.joining()));
        });
    }

    /** Such as {@code datetime(2031-05-06)} or {@code typeof(long)}. */
    static Value typed(String text) {
        String name = text.substring(0, text.indexOf('(')).strip();
        String inside = text.substring(text.indexOf('(') + 1, text.length() - 1).strip();
        if (name.equals("typeof")) {
            Type type = Type.named(inside);
            return Value.literal(Type.STRING, SqlText.string(type.toString()), type);
        }
        Type type = Type.named(name);
        if (type == Type.DATETIME && inside.isEmpty()) {
            return Registry.call("now");
        }
        return inside.equals("null") ? Value.absent(type) : typed(type, inside.replaceFirst("^([\"'])(.*)\\1$", "$2"));
    }

    static Type type(Value value) {
        if (value.constant() instanceof Type type) {
            return type;
        }
        throw Problem.invalid("a type is needed here", "Write one such as typeof(long).");
    }

    private static Value typed(Type type, String text) {
        try {
            Object constant =
                    switch (type) {
                        case BOOL -> bool(text);
                        case INT ->
                            Long.valueOf(BigDecimal.valueOf(integer(text)).intValueExact());
                        case LONG -> Long.valueOf(integer(text));
                        case REAL ->
                            Double.valueOf(text.replaceFirst("(?i)nan", "NaN").replaceFirst("(?i)inf$", "Infinity"));
                        case TIMESPAN -> Long.valueOf(TimeLiterals.ticks(text));
                        case DATETIME -> TimeLiterals.datetime(text);
                        case GUID ->
                            UUID.fromString(matching(GUID, text)
                                    .replace("-", "")
                                    .replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"));
                        default -> new BigDecimal(new BigDecimal(matching(DECIMAL, text)).toPlainString());
                    };
            return of(type, constant);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw Problem.syntax("this is not a literal of the type " + type);
        }
    }

    static Value of(Type type, Object constant) {
        if (constant instanceof BigDecimal exact) {
            // Were it as wide as can be, DuckDB would round a value of more places that it meets.
            int digits = Math.max(exact.precision(), exact.scale());
            if (digits > DataType.Decimal.MAX_PRECISION) {
                throw new ArithmeticException();
            }
            return Value.literal(
                    type,
                    "CAST('" + exact.toPlainString() + "' AS DECIMAL(" + digits + "," + exact.scale() + "))",
                    exact);
        }
        String text = constant instanceof LocalDateTime time
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time)
                : constant.toString();
        return Value.literal(
                type,
                "CAST(" + (constant instanceof Long ? text : SqlText.string(text)) + " AS " + type.sql + ")",
                constant);
    }

    private static String matching(Pattern pattern, String text) {
        if (!pattern.matcher(text).matches()) {
            throw new IllegalArgumentException();
        }
        return text;
    }

    private static Boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw new IllegalArgumentException();
        };
    }

    private static long integer(String text) {
        int mark = text.toLowerCase(Locale.ROOT).indexOf("0x");
        return mark < 0
                ? Long.parseLong(text)
                : Long.parseLong(text.substring(0, mark) + 1) * Long.parseUnsignedLong(text.substring(mark + 2), 16);
    }

    static String string(TerminalNode token) {
        String text = token.getText();
        text = Character.isLetter(text.charAt(0)) ? text.substring(1) : text;
        if (text.startsWith("`")) {
            return text.substring(3, text.length() - 3);
        }
        if (text.startsWith("@")) {
            String quote = text.substring(1, 2);
            return text.substring(2, text.length() - 1).replace(quote + quote, quote);
        }
        return ESCAPE.matcher(text.substring(1, text.length() - 1)).replaceAll(escape -> {
            String code = escape.group(1);
            int known = "abfnrtv0\\'\"".indexOf(code);
            if (code.length() < 3 && known < 0) {
                throw new Problem(
                                ErrorCode.SYNTAX_ERROR,
                                "this string has an unknown escape",
                                "Double the backslash, or put @ before the string.")
                        .at(token.getSymbol());
            }
            return Matcher.quoteReplacement(Character.toString(
                    known < 0 ? Integer.parseInt(code.substring(1), 16) : "\007\b\f\n\r\t\013\0\\'\"".charAt(known)));
        });
    }

    static Value dynamic(JsonNode json) {
        return json.isNull()
                ? Value.absent(Type.DYNAMIC)
                : Value.literal(Type.DYNAMIC, "CAST(" + SqlText.string(json.toString()) + " AS JSON)", json);
    }

    /** An element of a dynamic literal, with a type of its own if it is a number or a string. */
    static Value element(JsonNode json) {
        return json.isTextual()
                ? Value.of(json.asText())
                : json.isIntegralNumber() ? Value.of(json.asLong()) : dynamic(json);
    }

    private static JsonNode json(JsonContext json) {
        if (json.literal() != null) {
            boolean negative = json.getChildCount() > 1;
            Value value = of(negative ? "-" : "", json.literal());
            if (negative && !takesSign(json.literal())) {
                throw Problem.syntax("only a number can be negative").at(json.start);
            }
            Object constant = value.constant();
            if (constant instanceof LocalDateTime time) {
                return NODES.textNode(TimeLiterals.text(time));
            }
            return value.type() == Type.TIMESPAN && constant instanceof Long ticks
                    ? NODES.textNode(TimeLiterals.text(ticks))
                    : constant == null
                            ? NODES.nullNode()
                            : constant instanceof JsonNode inner ? inner : Json.MAPPER.valueToTree(constant);
        }
        if (json.start.getText().equals("[")) {
            return NODES.arrayNode()
                    .addAll(json.json().stream().map(Literals::json).toList());
        }
        ObjectNode bag = NODES.objectNode();
        Iterator<JsonContext> values = json.json().iterator();
        json.STRING().forEach(key -> bag.set(string(key), json(values.next())));
        return json.start.getText().equals("{") ? bag : NODES.nullNode();
    }

    static boolean takesSign(LiteralContext literal) {
        return literal.LONG() != null || literal.REAL() != null || literal.TIMESPAN() != null;
    }
}

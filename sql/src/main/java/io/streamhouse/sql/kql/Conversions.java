package io.streamhouse.sql.kql;

import java.util.List;

/** Between types. */
final class Conversions {
    private Conversions() {}

    /** As {@code tolong} and its like do: null if the value has no such form. */
    static Value to(Type type, Value value) {
        if (value.type() == type) {
            return value;
        }
        if (value.type().widensTo(type)) {
            return Value.of(type, "CAST($1 AS " + (type == Type.DECIMAL ? "DECIMAL(19,0)" : type.sql) + ")", value);
        }
        if (type == Type.DYNAMIC) {
            boolean spelled = value.type() == Type.DATETIME || value.type() == Type.TIMESPAN;
            return spelled
                    ? Value.of(type, "to_json(nullif($1, ''))", to(Type.STRING, value))
                    : Value.of(type, "to_json($1)", value);
        }
        return Registry.call("to" + type, value);
    }

    /** Where the query did not ask for a conversion. */
    static Value require(Type type, Value value) {
        if (!value.type().widensTo(type) && value.type() != Type.DYNAMIC && type != Type.DYNAMIC) {
            throw Problem.invalid(
                    "expected a value of the type " + type + " but found " + value.type(),
                    "Convert it with to" + type + "().");
        }
        return to(type, value);
    }

    /** For a column or a parameter of a declared type, which also takes a literal of a wider one. */
    static Value declared(Type type, Value value) {
        boolean narrows = (value.type() == Type.LONG && (type == Type.INT || type == Type.BOOL))
                || (value.type() == Type.REAL && type == Type.DECIMAL)
                || (value.type() == Type.STRING
                        && (type == Type.DATETIME || type == Type.TIMESPAN || type == Type.GUID));
        return narrows ? to(type, value) : require(type, value);
    }

    /** The type that all the values can have. */
    static Type common(List<Value> values) {
        Type common = values.get(0).type();
        for (Value value : values) {
            if (common.widensTo(value.type()) || value.type() == Type.DYNAMIC) {
                common = value.type();
            } else if (!value.type().widensTo(common) && common != Type.DYNAMIC) {
                throw Problem.invalid(
                        "the types " + common + " and " + value.type() + " do not go together",
                        "Convert one of the values, as with tostring() or tolong().");
            }
        }
        return common;
    }

    /** Not a value of KQL's, but a list of JSON. */
    static Value elements(Value array) {
        return Value.of(
                Type.DYNAMIC,
                "CASE WHEN json_type($1) = 'ARRAY' THEN CAST(json_extract($1, '$[*]') AS JSON[]) END",
                array);
    }

    /** Likewise a map. Of a key that is given twice, the first counts. */
    static Value entries(Value bag) {
        return Value.of(
                Type.DYNAMIC,
                "CASE WHEN json_type($1) IS DISTINCT FROM 'OBJECT' THEN NULL WHEN list_unique($2) = len($2) THEN map($2, $3)"
                        + " ELSE map_from_entries(list_filter(list_zip($2, $3), lambda x$, i$: list_position($2, x$[1]) = i$)) END",
                bag,
                Value.of(Type.DYNAMIC, "CAST(json_keys($1) AS VARCHAR[])", bag),
                Value.of(Type.DYNAMIC, "CAST(json_extract($1, '$.*') AS JSON[])", bag));
    }

    /** For a key of a sort, a group or a join. */
    static Value comparable(Value key) {
        if (key.type() == Type.DYNAMIC) {
            throw Problem.invalid("a key cannot be dynamic", "Convert it, as with tostring() or tolong().");
        }
        return key;
    }
}

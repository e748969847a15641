package io.streamhouse.e2e.random;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The Postgres types that are drawn. */
final class PostgresTypes {
    static final String DEFINITIONS = """
            CREATE TYPE grade AS ENUM ('low', 'so, so', 'high'); CREATE TYPE pair AS (n int, t text);
            CREATE DOMAIN fee AS numeric(9,2); CREATE DOMAIN zone AS smallint""";

    /** What tables are partitioned by. */
    static final SourceType ZONE = type("zone", "SMALLINT", Form.NUMBER, dice -> Integer.toString(dice.below(5)));

    static final List<SourceType> ALL = withArrays(List.of(
            ZONE,
            type("boolean", "BOOLEAN", Form.BOOLEAN, dice -> dice.of("t", "f")),
            type("smallint", "SMALLINT", Form.NUMBER, dice -> dice.integer(16, true))
                    .widensTo("integer", "bigint", "real"),
            type("integer", "INTEGER", Form.NUMBER, dice -> dice.integer(32, true))
                    .widensTo("bigint", "numeric(20,4)"),
            type("bigint", "BIGINT", Form.NUMBER, dice -> dice.integer(64, true))
                    .widensTo("numeric(38,10)", "numeric"),
            type("real", "REAL", Form.SINGLE, dice -> floating(dice, true)).widensTo("double precision"),
            type("double precision", "DOUBLE", Form.DOUBLE, dice -> floating(dice, false)),
            decimal(5, 2).widensTo("numeric(12,2)", "numeric(20,2)", "numeric(20,4)", "numeric"),
            decimal(12, 2).widensTo("numeric(20,2)"),
            decimal(20, 2).widensTo("numeric(38,10)"),
            decimal(20, 4).widensTo("numeric(38,10)"),
            decimal(38, 10).widensTo("numeric"),
            type("fee", "DECIMAL(9,2)", Form.NUMBER, dice -> dice.decimal(9, 2)),
            type(
                    "numeric",
                    "VARCHAR",
                    Form.TEXT,
                    dice -> dice.oneIn(3)
                            ? dice.of("NaN", "Infinity", "1.0", "1.00")
                            : dice.decimal(60, dice.below(30))),
            type("text", "VARCHAR", Form.TEXT, Dice::longText),
            type("character varying(40)", "VARCHAR", Form.TEXT, Dice::text).widensTo("character varying(80)", "text"),
            type("character varying(80)", "VARCHAR", Form.TEXT, Dice::text).widensTo("text"),
            type("character(4)", "VARCHAR", Form.TEXT, Dice::text).widensTo("character(9)", "text"),
            type("character(9)", "VARCHAR", Form.TEXT, Dice::text),
            type("bytea", "BLOB", Form.BYTES, dice -> "\\x" + dice.hex(dice.oneIn(12) ? 5_000 : dice.below(4))),
            type("uuid", "UUID", Form.TEXT, dice -> dice.hex(16)),
            type("date", "DATE", Form.MOMENT, dice -> moment(dice, "", 5_874_897))
                    .widensTo("timestamp without time zone"),
            type(
                    "time without time zone",
                    "TIME|VARCHAR",
                    Form.MOMENT,
                    dice -> dice.oneIn(200) ? "24:00" : dice.time()),
            type(
                            "timestamp(0) without time zone",
                            "TIMESTAMP",
                            Form.MOMENT,
                            dice -> moment(dice, " " + dice.time(), 9999))
                    .widensTo("timestamp without time zone"),
            type(
                            "timestamp without time zone",
                            "TIMESTAMP|VARCHAR",
                            Form.MOMENT,
                            dice -> moment(dice, " " + dice.time(), dice.oneIn(50) ? 294_276 : 294_000))
                    .widensTo("timestamp with time zone"),
            type(
                    "timestamp with time zone",
                    "TIMESTAMPTZ|VARCHAR",
                    Form.MOMENT,
                    dice -> moment(dice, " " + dice.time() + dice.of("+00", "-09:30"), 9999)),
            text("time with time zone", dice -> dice.time() + dice.of("+00", "+05:45")),
            text("interval", dice -> dice.of("1 mon", "30 days", "-178000000 years", "1 year -2 days " + dice.time())),
            text("jsonb", Dice::json),
            text("json", Dice::json).neverKey().widensTo("jsonb"),
            text("inet", dice -> dice.of("192.0.2.1", "192.0.2.0/24", "2001:db8::1")),
            text("int8range", dice -> dice.of("empty", "(,)", "[" + dice.below(9) + ",99]")),
            text("bit varying(9)", dice -> dice.several(dice.below(9), "", () -> dice.of("0", "1"))),
            text("money", dice -> dice.decimal(9, 2)),
            text("point", dice -> "(" + dice.finite(false) + ",1)").neverKey(),
            text("tsvector", dice -> dice.of("", "red:1 fox:2A")),
            text("pair", dice -> dice.of("(,)", "(1,\"\")", "(2,\"a,b\")")),
            new SourceType(
                    "grade", "VARCHAR", Form.TEXT, dice -> "(enum_range(NULL::grade))[" + (1 + dice.below(3)) + "]")));

    private PostgresTypes() {}

    private static SourceType type(String sql, String here, Form form, Function<Dice, String> text) {
        return new SourceType(sql, here, form, dice -> "'" + text.apply(dice).replace("'", "''") + "'::" + sql);
    }

    private static SourceType text(String sql, Function<Dice, String> text) {
        return type(sql, "VARCHAR", Form.TEXT, text);
    }

    private static SourceType decimal(int precision, int scale) {
        String size = "(" + precision + "," + scale + ")";
        return type(
                "numeric" + size,
                "DECIMAL" + size + "|VARCHAR",
                Form.NUMBER,
                dice -> dice.oneIn(300) ? "NaN" : dice.decimal(precision, scale));
    }

    private static String floating(Dice dice, boolean single) {
        return dice.oneIn(6) ? dice.of("NaN", "Infinity", "-Infinity") : dice.finite(single);
    }

    private static String moment(Dice dice, String time, int lastYear) {
        return switch (dice.below(12)) {
            case 0 -> dice.of("infinity", "-infinity");
            case 1 -> dice.date(1, 4712) + time + " BC";
            default -> dice.date(1, lastYear) + time;
        };
    }

    private static List<SourceType> withArrays(List<SourceType> scalars) {
        List<SourceType> all = new ArrayList<>(scalars);
        for (SourceType element : scalars) {
            String sql = element.sql() + "[]";
            all.add(new SourceType(
                    sql,
                    element.here().replace("|", "[]|") + "[]|VARCHAR",
                    element.form(),
                    dice -> (dice.oneIn(300) ? "ARRAY[ARRAY[%s]]::" : "ARRAY[%s]::")
                                    .formatted(dice.several(
                                            dice.below(4),
                                            ", ",
                                            () -> dice.oneIn(5)
                                                    ? "NULL"
                                                    : element.literal().apply(dice)))
                            + sql,
                    "to_json(%s::text::text[])",
                    element.keyable(),
                    element.wider().stream().map(wider -> wider + "[]").toList()));
        }
        return all;
    }
}

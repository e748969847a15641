package io.streamhouse.e2e.random;

import java.util.List;
import java.util.function.Function;

/** The MySQL types that are drawn. */
final class MySqlTypes {
    static final List<SourceType> ALL = List.of(
            integer("tinyint(1)", "SMALLINT", 8).widensTo("smallint", "int"),
            integer("tinyint unsigned", "SMALLINT", 8).widensTo("smallint", "int unsigned"),
            integer("smallint", "SMALLINT", 16).widensTo("int", "bigint"),
            integer("smallint unsigned", "INTEGER", 16).widensTo("mediumint", "int unsigned"),
            integer("mediumint", "INTEGER", 24).widensTo("int"),
            integer("int", "INTEGER", 32).widensTo("bigint", "decimal(20,4)"),
            integer("int unsigned", "BIGINT", 32).widensTo("bigint", "bigint unsigned"),
            integer("bigint", "BIGINT", 64).widensTo("decimal(38,10)"),
            integer("bigint unsigned", "DECIMAL(20,0)", 64).widensTo("decimal(38,10)"),
            new SourceType("bit(1)", "BOOLEAN", Form.BOOLEAN, dice -> dice.of("0", "1"))
                    .readAs("elt(%s + 1, 'f', 't')"),
            new SourceType("bit(13)", "SMALLINT", Form.NUMBER, dice -> dice.integer(13, false))
                    .readAs("%s + 0")
                    .widensTo("bit(64)"),
            new SourceType("bit(64)", "DECIMAL(20,0)", Form.NUMBER, dice -> dice.integer(64, false))
                    .readAs("CAST(%s AS UNSIGNED)"),
            new SourceType("year", "SMALLINT", Form.NUMBER, dice -> dice.of("0", "1901", "2031", "2155"))
                    .readAs("%s + 0"),
            decimal(5, 2).widensTo("decimal(12,2)", "decimal(20,4)"),
            decimal(12, 2).widensTo("decimal(20,4)"),
            decimal(20, 4).widensTo("decimal(38,10)"),
            decimal(38, 10).widensTo("decimal(65,30)"),
            quoted("decimal(65,30)", "VARCHAR", Form.TEXT, dice -> dice.decimal(65, 30)),
            new SourceType("float", "REAL", Form.SINGLE, dice -> dice.finite(true))
                    .readAs("CAST(%s AS DOUBLE)")
                    .widensTo("double"),
            new SourceType("double", "DOUBLE", Form.DOUBLE, dice -> dice.finite(false)),
            text("char(4)").widensTo("varchar(40)", "char(200)"),
            text("char(200)").widensTo("varchar(300)"),
            text("varchar(40)").widensTo("varchar(300)", "text"),
            text("varchar(300)").widensTo("text"),
            text("varchar(40) COLLATE utf8mb4_bin"),
            text("varchar(40) CHARACTER SET latin1").widensTo("varchar(40)"),
            text("varchar(40) CHARACTER SET gbk").widensTo("varchar(40)"),
            text("varchar(40) CHARACTER SET sjis"),
            text("char(6) CHARACTER SET utf16"),
            quoted("text", "VARCHAR", Form.TEXT, Dice::longText).neverKey().widensTo("longtext"),
            quoted("longtext", "VARCHAR", Form.TEXT, Dice::longText).neverKey(),
            bytes("binary(4)", dice -> dice.hex(dice.below(5))).widensTo("binary(8)", "varbinary(20)"),
            bytes("binary(8)", dice -> dice.hex(dice.below(9))),
            bytes("varbinary(20)", dice -> dice.hex(dice.below(5))).widensTo("blob"),
            bytes("blob", dice -> dice.hex(dice.oneIn(10) ? 9_000 : dice.below(5)))
                    .neverKey(),
            new SourceType("point", "BLOB", Form.BYTES, dice -> "point(" + dice.below(9) + ", 0.5)")
                    .readAs("concat('\\\\x', hex(%s))")
                    .neverKey(),
            moment("date", "DATE", dice -> date(dice, 1, 9999)).widensTo("datetime(6)"),
            moment("datetime", "TIMESTAMP", dice -> date(dice, 1, 9998) + " " + dice.time())
                    .widensTo("datetime(3)", "datetime(6)"),
            moment("datetime(3)", "TIMESTAMP", dice -> date(dice, 1, 9998) + " " + dice.time())
                    .widensTo("datetime(6)"),
            moment("datetime(6)", "TIMESTAMP", dice -> date(dice, 1, 9999) + " " + dice.time()),
            moment("timestamp(1)", "TIMESTAMPTZ", dice -> date(dice, 1970, 2037) + " " + dice.time())
                    .widensTo("timestamp(6)"),
            moment("timestamp(6)", "TIMESTAMPTZ", dice -> date(dice, 1970, 2037) + " " + dice.time()),
            moment("time(2)", "TIME", MySqlTypes::time).widensTo("time(6)"),
            moment("time(6)", "TIME", MySqlTypes::time),
            labels("enum('s','x l','é')", 3)
                    .widensTo("enum('s','x l','é','a,b')", "enum('a,b','é','s','x l')", "varchar(40)"),
            labels("enum('s','x l','é','a,b')", 4),
            labels("enum('a,b','é','s','x l')", 4),
            labels("set('r','w','it''s')", 7).widensTo("set('r','w','it''s','x')"),
            labels("set('r','w','it''s','x')", 15),
            quoted("json", "VARCHAR", Form.TEXT, Dice::json).neverKey(),
            new SourceType("int AS (7) VIRTUAL", "INTEGER", Form.NUMBER, dice -> "DEFAULT").neverKey(),
            new SourceType("int AS (8) STORED", "INTEGER", Form.NUMBER, dice -> "DEFAULT").neverKey());

    private MySqlTypes() {}

    static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static SourceType integer(String sql, String here, int bits) {
        return new SourceType(sql, here, Form.NUMBER, dice -> dice.integer(bits, !sql.endsWith("unsigned")));
    }

    private static SourceType decimal(int precision, int scale) {
        String size = "(" + precision + "," + scale + ")";
        return new SourceType("decimal" + size, "DECIMAL" + size, Form.NUMBER, dice -> dice.decimal(precision, scale));
    }

    private static SourceType quoted(String sql, String here, Form form, Function<Dice, String> text) {
        return new SourceType(sql, here, form, dice -> literal(text.apply(dice)))
                .readAs("CAST(%s AS CHAR CHARACTER SET utf8mb4)");
    }

    private static SourceType text(String sql) {
        return quoted(sql, "VARCHAR", Form.TEXT, Dice::text);
    }

    private static SourceType bytes(String sql, Function<Dice, String> hex) {
        return new SourceType(sql, "BLOB", Form.BYTES, dice -> "x'" + hex.apply(dice) + "'")
                .readAs("concat('\\\\x', hex(%s))");
    }

    private static SourceType moment(String sql, String here, Function<Dice, String> text) {
        return quoted(sql, here + "|VARCHAR", Form.MOMENT, text);
    }

    private static SourceType labels(String sql, int most) {
        return new SourceType(sql, "VARCHAR", Form.TEXT, dice -> Integer.toString(dice.below(most + 1)));
    }

    private static String date(Dice dice, int firstYear, int lastYear) {
        return dice.oneIn(100) ? dice.of("0000-00-00", "0000-00-00", "2031-05-00") : dice.date(firstYear, lastYear);
    }

    private static String time(Dice dice) {
        return dice.oneIn(100) ? dice.of("-838:59:59", "-00:00:00.01", "100:00:00.5") : dice.time();
    }
}

package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each kind of MySQL's values arrives the same through the copy and the log, and as the server itself shows it. */
class MySqlTypesIT {
    /** A type, the value as it is written, and its text here. */
    private static final String VALUES = """
            tinyint(1) | -2 | -2
            tinyint unsigned | 255 | 255
            smallint unsigned | 65535 | 65535
            mediumint | -8388608 | -8388608
            mediumint unsigned | 16777215 | 16777215
            int(6) unsigned zerofill | 42 | 42
            bigint | -9223372036854775808 | -9223372036854775808
            bigint unsigned | 18446744073709551615 | 18446744073709551615
            bit(1) | 1 | true
            bit(13) | b'1000000000101' | 4101
            bit(64) | 18446744073709551615 | 18446744073709551615
            year | 0 | 0
            year | 2155 | 2155
            decimal(38,10) | -1234567890123456789012345678.0000000001 | -1234567890123456789012345678.0000000001
            decimal(65,30) zerofill | 12.5 | 12.500000000000000000000000000000
            float | 16777215 | 16777215.0
            float(7,2) | 0.1 | 0.1
            double | 0.1e0 + 0.2e0 | 0.30000000000000004
            date | '1000-01-01' | 1000-01-01
            date | '1582-10-10' | 1582-10-10
            date | '0000-00-00' | NULL
            date | '2020-00-15' | 2020-00-15
            datetime(3) | '2021-02-30 01:02:03.5' | 2021-02-30 01:02:03.500
            datetime | '0000-00-00 00:00:00' | NULL
            datetime(1) | '9999-12-31 23:59:59.9' | 9999-12-31 23:59:59.9
            datetime(6) | '1969-12-31 23:59:59.000001' | 1969-12-31 23:59:59.000001
            timestamp(4) NULL | '2038-01-19 08:44:07.9999' | 2038-01-19 03:14:07.9999+00
            timestamp NULL | 0 | NULL
            time(6) | '23:59:59.999999' | 23:59:59.999999
            time | '838:59:59' | 838:59:59
            time(2) | '-00:00:00.01' | -00:00:00.01
            time(4) | '-100:00:01.0001' | -100:00:01.0001
            time(6) | '-01:02:03.000004' | -01:02:03.000004
            char(100) | ' a  ' |  a
            varchar(300) | 'a\\\\b 🚲' | a\\b 🚲
            text CHARACTER SET latin1 | x'8081e9' | €\u0081é
            varchar(9) CHARACTER SET sjis | x'5c815fb1' | \\\\ｱ
            varchar(9) CHARACTER SET ujis | '丂河a' | 丂河a
            varchar(9) CHARACTER SET gb18030 | '河🚲' | 河🚲
            varchar(9) CHARACTER SET dec8 | 'Œ' | Œ
            char(4) CHARACTER SET utf16 | '🚲' | 🚲
            char(4) CHARACTER SET utf32 | 'é' | é
            binary(4) | x'6100' | a\\x00\\x00\\x00
            longblob | x'00ff' | \\x00\\xFF
            enum('1', 'it''s', 'a,\\\\b') | 'a,\\\\b' | a,\\b
            enum('a') | 'none of them' |\s
            json | '{"b": [1, 2.0, null], "a": "é\\\\n"}' | {"a": "é\\n", "b": [1, 2.0, null]}
            json | JSON_ARRAY(1.50, DATE '2020-01-02', TIME '-01:02:03.5', x'00') | [1.50, "2020-01-02", "-01:02:03.500000", "base64:type15:AA=="]
            point | POINT(0, 0) | \\x00\\x00\\x00\\x00\\x01\\x01""" + "\\x00".repeat(19);

    @Test
    void everyTypeArrivesAlikeThroughCopyAndLog() {
        List<String[]> cases =
                VALUES.lines().map(line -> line.split(" \\| ", -1)).toList();
        String columns = each(cases, index -> "c" + index + " " + cases.get(index)[0]);
        String values = each(cases, index -> cases.get(index)[1]);
        String lenient = "SET sql_mode = 'ALLOW_INVALID_DATES'";
        try (MySqlReplica replica = new MySqlReplica(
                "CREATE TABLE t (id int PRIMARY KEY, " + columns + ")",
                lenient,
                "INSERT INTO t VALUES (1, " + values + ")")) {
            replica.start();
            replica.write(lenient, "INSERT INTO t VALUES (2, " + values + ")", "INSERT INTO t (id) VALUES (3)");
            List<String> texts = cases.stream().map(each -> each[2]).toList();
            replica.assertRows(
                    "SELECT " + each(cases, index -> "coalesce(c" + index + "::VARCHAR, 'NULL') AS c" + index)
                            + " FROM t ORDER BY id",
                    List.of(texts, texts, Collections.nCopies(texts.size(), "NULL")));
            replica.assertVerified();
            assertThat(replica.recopyReasons("t")).allMatch(reason -> reason.contains(" holds a "));
            assertThat(replica.system("notices", "t", "message")).anyMatch(notice -> notice.contains("a time outside"));
        }
    }

    private static String each(List<String[]> cases, IntFunction<String> text) {
        return IntStream.range(0, cases.size()).mapToObj(text).collect(Collectors.joining(", "));
    }

    @Test
    void labelsThatTheCatalogMisspellsAreReadFromTheRows() {
        try (MySqlReplica replica = new MySqlReplica(
                "CREATE TABLE t (id int PRIMARY KEY, e enum('a', '🚗', 'why?'), s set('a', '🚲', 'c')); INSERT INTO t VALUES (1, 2, 1)")) {
            replica.start();
            replica.write("INSERT INTO t VALUES (2, 2, 5), (3, 3, 7)");
            replica.assertRows(
                    "SELECT e, s FROM t ORDER BY id",
                    List.of(List.of("🚗", "a"), List.of("🚗", "a,c"), List.of("why?", "a,🚲,c")));
        }
    }

    @Test
    void loggedJsonAndTextAreWhatTheServerShows() {
        Random random = new Random(1);
        String numbers = IntStream.range(0, 6000)
                .mapToDouble(index -> index % 2 == 0
                        ? Double.longBitsToDouble(random.nextLong())
                        : Double.parseDouble(random.nextLong() % (long) Math.pow(10, 1 + random.nextInt(17)) + "e"
                                + (random.nextInt(60) - 35)))
                .filter(Double::isFinite)
                .mapToObj(Double::toString)
                .collect(Collectors.joining(", ", "[5e-324, 2e23, -0.0, ", "]"));
        List<String> sets = Shared.mysql()
                .query(
                        "mysql",
                        "SELECT CHARACTER_SET_NAME FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME <> 'binary'")
                .stream()
                .map(row -> row.get(0))
                .toList();
        String sample = random.ints(3000, 0, 0xd7ff)
                .map(point -> point % 3 == 0 ? point % 0x700 : point)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        String literal = "_utf8mb4 x'" + HexFormat.of().formatHex(sample.getBytes(UTF_8)) + "'";
        try (MySqlReplica replica = new MySqlReplica(
                "CREATE TABLE docs (id int AUTO_INCREMENT PRIMARY KEY, doc json)",
                "CREATE TABLE texts (id int PRIMARY KEY"
                        + sets.stream()
                                .map(set -> ", in_" + set + " text CHARACTER SET " + set)
                                .collect(Collectors.joining())
                        + ")")) {
            replica.start();
            replica.write(
                    "SET sql_mode = ''",
                    "INSERT INTO texts VALUES (1" + (", " + literal).repeat(sets.size()) + ")",
                    "INSERT INTO docs (doc) VALUES ('" + numbers + "'), (JSON_OBJECT('é', " + literal
                            + ")), ('null'), ('[]'),"
                            + " (JSON_ARRAY(REPEAT('x', 70000), -70000, CAST(4294967295 AS UNSIGNED), 18446744073709551615, true, NOW(6), x'"
                            + "ab".repeat(130) + "')),"
                            + " ('{\"a\": \"a long string\", \"b\": {\"c\": 1}}')",
                    "UPDATE docs SET doc = JSON_REMOVE(JSON_SET(doc, '$.a', 'short'), '$.b.c') WHERE id = 6");
            replica.assertSame("SELECT * FROM docs ORDER BY id");
            replica.assertSame("SELECT * FROM texts");
            assertThat(replica.recopyReasons("docs")).isEmpty();
            assertThat(replica.recopyReasons("texts")).isEmpty();
        }
    }
}

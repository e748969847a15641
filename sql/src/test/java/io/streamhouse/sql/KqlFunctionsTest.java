package io.streamhouse.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sql.kql.Kql;
import io.streamhouse.sql.syntax.Language;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KqlFunctionsTest extends WithShop {
    private static final Pattern FORM = Pattern.compile("(?m)^([a-z][a-z0-9_ ]*)\\((.*?)(?:\\.\\.\\.)?\\) (\\w+):");

    /** Columns, since a constant would be folded before a template's own steps ran. */
    private static final String SAMPLES = """
            datatable(a_bool: bool, a_int: int, a_long: long, a_decimal: decimal, a_real: real, a_string: string,
                a_datetime: datetime, a_timespan: timespan, a_guid: guid, a_dynamic: dynamic, a_array: dynamic, a_bag: dynamic) [
              true, 3, 2, decimal(1.5), 0.5, 'UTC', datetime(2031-05-06 07:08), 90m, guid(0f8fad5b-d9cb-469f-a165-70867728950e),
                dynamic(65), dynamic([2, 1]), dynamic({"a": 1}),
              true, int(null), long(null), decimal(null), real(null), 'UTC', datetime(null), timespan(null), guid(null),
                dynamic(null), dynamic(null), dynamic(null)]
            """;

    /** DuckDB folds a constant null while it binds, and may forget its type. */
    private static final String NULLS = Stream.of(
                    "int", "long", "decimal", "real", "datetime", "timespan", "guid", "dynamic")
            .map(type -> "let a_" + type + " = " + type + "(null); ")
            .collect(Collectors.joining(
                    "", "", "let a_array = a_dynamic; let a_bag = a_dynamic; print a_bool = true, a_string = 'UTC'"));

    private static final Map<String, String> TYPES = Map.of(
            "bool",
            "BOOLEAN",
            "int",
            "INTEGER",
            "long",
            "BIGINT",
            "decimal",
            "DECIMAL",
            "real",
            "DOUBLE",
            "string",
            "VARCHAR",
            "text",
            "VARCHAR",
            "datetime",
            "TIMESTAMPTZ",
            "timespan",
            "TIMESPAN",
            "guid",
            "UUID");

    @ParameterizedTest
    @ValueSource(strings = {"conversions", "numbers", "strings", "times", "dynamic", "aggregates"})
    void everyFormPassesTheAllowListAndGivesItsType(String file) throws IOException {
        List<MatchResult> forms;
        try (InputStream input = Kql.class.getResourceAsStream(file + ".txt")) {
            forms = FORM.matcher(new String(input.readAllBytes(), UTF_8))
                    .results()
                    .toList();
        }
        assertThat(forms).hasSizeGreaterThan(20);
        List<String> calls = forms.stream().map(KqlFunctionsTest::call).toList();
        String step = (file.equals("aggregates") ? "| summarize " : "| project ") + String.join(", ", calls);
        assertThat(shop.rows(Language.KQL.statement(NULLS + step))).hasSize(1);
        try (Answer answer = shop.open(Language.KQL.statement(SAMPLES + step))) {
            for (int index = 0; index < forms.size(); index++) {
                String result = forms.get(index).group(3);
                assertThat(answer.result().columns().get(index).type())
                        .as(calls.get(index))
                        .startsWith(result.equals("same") ? "BOOLEAN" : TYPES.getOrDefault(result, "JSON"));
            }
            assertThat(House.rows(answer.result())).isNotEmpty();
        }
    }

    private static String call(MatchResult form) {
        String name = form.group(1).split(" ")[0];
        return Stream.of(form.group(2).split(", "))
                .filter(kind -> !kind.isEmpty())
                .map(kind -> kind.replaceFirst(" = .*", ""))
                .map(kind -> switch (kind) {
                    case "text" -> "a_string";
                    case "json" -> "a_long";
                    case "any", "same" -> "a_bool";
                    case "real" -> name.equals("percentile") && form.group(2).endsWith(kind) ? "50.0" : "a_real";
                    case "long" ->
                        name.matches("make_(list|set|bag)|round")
                                        && form.group(2).contains("long = ")
                                ? "2"
                                : "a_long";
                    default -> kind.startsWith("'") ? kind.replaceFirst("/.*", "'") : "a_" + kind;
                })
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    @Test
    void theManualListsExactlyWhatThereIs() throws IOException {
        String manual = Files.readString(Path.of(System.getProperty("streamhouse.checkout"), "docs", "kql.md"));
        Map.of("operator", "Operators", "keyword", "Tests", "function", "Functions", "aggregate", "Aggregates")
                .forEach((kind, heading) -> {
                    String list = manual.split("\n### " + heading + "\n")[1].split("\n#")[0];
                    assertThat(Pattern.compile("`([^`]+)`")
                                    .matcher(list)
                                    .results()
                                    .map(name -> name.group(1)))
                            .containsExactlyInAnyOrderElementsOf(
                                    Kql.vocabulary().get(kind));
                });
        assertThat(
                        shop.rows(
                                "SELECT kind FROM sys.vocabulary WHERE language = 'kql' AND name IN ('mv-expand', 'ago') ORDER BY name"))
                .containsExactly("[function]", "[operator]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            9 / 2, -9 / 2, 9 / 2.0, 1 / 0, 1.0 / 0, -9 % 4, 2147483647 + 1, -9223372036854775808 => 4, -4, 4.5, null, Infinity, 3, 2147483648, -9223372036854775808
            long(null) == 1, long(null) != 1, long(null) == long(null), long(null) < 1, long(null) !in (1) => false, true, null, null, true
            real(nan) == real(nan), real(nan) > 1, 1 < real(nan), real(nan) != 1, 2 between (1..3) => false, false, false, true, true
            'Ab' == 'ab', 'Ab' =~ 'ab', 'Ab' contains 'B', 'Ab' contains_cs 'B', 'Ab' in~ ('x', 'AB'), 'a%' startswith '_' => false, true, true, false, true, false
            'a b' has_any ('x', 'B'), 'a b' has_all (dynamic(['a', 'c'])), 2 in (pack_array(1, 2)), 'ab' matches regex 'b$' => true, false, true, true
            toint(2.9), toint(-2.9), tolong('12x'), tolong('0x1F'), tolong('9007199254740993'), toint(3000000000), tobool('TRUE') => 2, -2, null, 31, 9007199254740993, null, true
            isnull(''), isempty(tostring(long(null))), strcat('a', long(null), 2), coalesce('', 'x'), coalesce(dynamic([null])[0], 1) => false, true, a2, x, 1
            substring('héllo', 1, 3), substring('hello', -2), substring('abc', 9), indexof('abab', 'b', 2), countof('aaa', 'aa') => éll, lo, , 3, 2
            split('a--b', '-'), split('a-b', '-', 1), trim('-+', '--a-b-'), translate('abc', 'x', 'cabd'), strrep('a', 3, '-') => [a, , b], [b], a-b, xxxd, a-a-a
            trim('0', '0070'), trim_start('0', '007'), trim_end('0', '700'), trim_end('0+', '700') => 7, 07, 70, 7
            extract(@'(a)(\\d+)', 2, 'xa42', typeof(long)), extract('z', 0, 'a'), extract_all(@'(\\w)=([(])', 'a=( b=(') => 42, , [[a, (], [b, (]]
            datetime(2031-05-06 07:08+02:00), todatetime('2031-05-06T07:08+02:00'), todatetime('soon') => 2031-05-06T05:08:00Z, 2031-05-06T05:08:00Z, null
            todatetime('2031-05-06 07:08:09 +02:00'), todatetime('2031-05-06 07:08 -0100'), todatetime('5/6/2031 7:08 PM') => 2031-05-06T05:08:09Z, 2031-05-06T08:08:00Z, 2031-05-06T19:08:00Z
            datetime(2031-03-01) - datetime(2031-02-27 23:00), 1.5h, -90s, 1h / 1m, totimespan('1.02:03:04.5'), tostring(-1tick) => 1.01:00:00, 01:30:00, -00:01:30, 60.0, 1.02:03:04.5000000, -00:00:00.0000001
            bin(datetime(2031-05-08), 7d), startofweek(datetime(2031-05-08)), dayofweek(datetime(2031-05-08)), ago(1h) + 1h == now() => 2031-05-05T00:00:00Z, 2031-05-04T00:00:00Z, 4.00:00:00, true
            datetime_add('Month', 1, datetime(2031-01-31)), datetime_diff('hour', datetime(1969-12-31 23:00), datetime(1969-12-31 22:59)) => 2031-02-28T00:00:00Z, 1
            format_datetime(datetime(2031-05-06 17:08:09.25), 'yy/M/dd hh:mm tt ss.fff'), format_timespan(26h, 'dd.HH') => 31/5/06 05:08 PM 09.250, 01.02
            dynamic({"a": {"b.c": [1, 2]}}).a['b.c'][-1], dynamic({"\\"*": 1})['"*'], dynamic([1])['0'], dynamic(1).a, dynamic({"*": 1, "b": 2})['*'] => 2, 1, null, null, 1
            parse_json('{"n": 1.5}').n * 2, parse_json('oops'), gettype(parse_json('[]')), dynamic('7') == 7, array_length(dynamic({})), bag_keys(parse_json('')) => 3.0, oops, array, true, null, null
            bag_pack('t', 1m, 'n', pack_array(1, 'a')), bag_keys(parse_json('{"a": 1, "a": 2}')), array_sort_asc(dynamic([10, null, 'a', 9])) => {t=00:01:00, n=[1, a]}, [a], [9, 10, a, null]
            range(1, 7, 3), range(2, 1), array_slice(dynamic([1, 2, 3]), 1, -1), set_difference(dynamic([1, 1, 2]), dynamic([2])) => [1, 4, 7], [], [2, 3], [1]
            ipv4_is_private('172.20.1.1'), ipv4_is_in_range('10.1.2.3', '10.1.3.0/24'), parse_ipv4('1.0.0.9/24'), ipv4_is_private('x') => true, false, 16777216, null
            parse_url('https://u@h.example:81/p?q=a%20b')['Query Parameters'].q, base64_decode_tostring('!'), parse_csv('a,"b,""c",') => a b, , [a, b,"c, ]
            sqrt(-1), round(2.5), decimal(0.1) + decimal(0.2), tostring(decimal(1.50)), binary_shift_left(1, 63), tohex(255, 4) => null, 3.0, 0.3, 1.5, -9223372036854775808, 00ff
            decimal(1.5) == decimal(1.54), coalesce(decimal(0.123456789012345), decimal(1)), decimal(9.9) + 1, decimal(99.9) * 1000000 => false, 0.123456789012345, 10.9, 99900000.0
            case(1 > 2, 'a', bool(null), 'b', 'c'), iff(true, 1, 2.5), max_of(1, long(null), 3), extract_json('$.a[0]', '{"a": [5]}', typeof(int)) => c, 1.0, 3, 5
            """)
    void expressionsHaveKustosValues(String expressions, String values) {
        assertThat(shop.rows(Language.KQL.statement("print " + expressions))).containsExactly("[" + values + "]");
    }
}

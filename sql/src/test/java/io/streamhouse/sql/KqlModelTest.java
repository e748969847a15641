package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.sql.syntax.Language;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** KQL's own rules, against models that share nothing with the translation. Each try checks many values in one query. */
class KqlModelTest {
    private static final List<String> PIECES = List.of(
            "'",
            "\"",
            "\\",
            "$1",
            "$",
            ";",
            "--",
            "/*",
            "\n",
            "\0",
            " ",
            "\u00a0",
            "k$1",
            "a",
            "A",
            "é",
            "😀",
            "%s",
            "lambda ",
            "(SELECT ",
            "?",
            "]");

    private static Path directory;
    private static House house;

    @BeforeContainer
    static void open() throws IOException, SQLException {
        directory = Files.createTempDirectory("kql");
        house = new House(directory, SqlLimits.DEFAULT);
    }

    @AfterContainer
    static void close() throws IOException, SQLException {
        house.close();
        try (Stream<Path> files = Files.walk(directory)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }

    private static List<String> rows(String query) {
        return house.rows(Language.KQL.statement(query));
    }

    private static String text(Random random, List<String> pieces, int most) {
        return random.ints(random.nextInt(most + 1), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }

    private static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'";
    }

    private static String row(Object... values) {
        return Arrays.toString(values);
    }

    @Property(tries = 3, seed = "1")
    void hasFindsWholeTerms(@ForAll Random random) {
        List<String> pieces = List.of("a", "A", "b", "é", "É", "1", " ", ".", "_", "\\", "*", "\n");
        List<String> known = Stream.generate(() -> pieces.get(random.nextInt(pieces.size())) + text(random, pieces, 1))
                .limit(3)
                .toList();
        List<String> cells = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int index = 0; index < 100; index++) {
            String hay = text(random, pieces, 10);
            int from = random.nextInt(hay.length() + 1);
            String needle = random.nextInt(4) == 0
                    ? text(random, pieces, 2)
                    : hay.substring(from, Math.min(hay.length(), from + random.nextInt(4)));
            cells.add(literal(hay) + ", " + literal(needle));
            expected.add(row(
                    has(hay, needle, true, true, true),
                    has(hay, needle, false, true, true),
                    has(hay, needle, true, true, false),
                    !has(hay, needle, true, false, true),
                    has(hay, needle, true, false, false),
                    has(hay, known.get(0), false, true, false),
                    known.stream().anyMatch(each -> has(hay, each, true, true, true))));
        }
        assertThat(rows("datatable(h: string, n: string) " + cells
                        + " | project h has n, h has_cs n, h hasprefix n, h !hassuffix n, h contains n, h hasprefix_cs "
                        + literal(known.get(0)) + ", h has_any "
                        + known.stream().map(KqlModelTest::literal).collect(Collectors.joining(", ", "(", ")"))))
                .isEqualTo(expected);
    }

    private static boolean has(String hay, String needle, boolean anyCase, boolean starts, boolean ends) {
        IntPredicate insideTerm = at -> at > 0
                && at < hay.length()
                && Character.isLetterOrDigit(hay.charAt(at - 1))
                && Character.isLetterOrDigit(hay.charAt(at));
        return needle.isEmpty()
                || IntStream.range(0, hay.length())
                        .anyMatch(at -> hay.regionMatches(anyCase, at, needle, 0, needle.length())
                                && !(starts && insideTerm.test(at))
                                && !(ends && insideTerm.test(at + needle.length())));
    }

    @Property(tries = 3, seed = "1")
    void divisionTruncatesAndBinsRoundDown(@ForAll Random random) {
        LocalDateTime origin = LocalDateTime.of(1, 1, 1, 0, 0);
        List<String> cells = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int index = 0; index < 200; index++) {
            long one = random.nextLong() >> (12 + random.nextInt(52));
            long other = random.nextLong() >> (40 + random.nextInt(24));
            long seconds = Math.floorMod(random.nextLong(), 3_000L * 365 * 86_400);
            cells.add(one + ", " + other + ", datetime(" + origin.plusSeconds(seconds) + ")");
            expected.add(row(
                    other == 0 ? null : one / other,
                    other == 0 ? null : Math.floorMod(one, Math.abs(other)),
                    other <= 0 ? null : Math.floorDiv(one, other) * other,
                    other <= 0 ? null : Math.floorDiv(one - 5, other) * other + 5,
                    other <= 0
                            ? null
                            : origin.plusSeconds(seconds / other * other).toInstant(ZoneOffset.UTC)));
        }
        assertThat(rows("datatable(a: long, b: long, t: datetime) " + cells
                        + " | project a / b, a % b, bin(a, b), bin_at(a, b, 5), bin(t, b * 1s)"))
                .isEqualTo(expected);
    }

    private record Side(Integer key, String tag, int number) {
        boolean matches(Side other) {
            return Objects.equals(key, other.key) && tag.equals(other.tag);
        }

        @Override
        public String toString() {
            return "long(" + key + "), '" + tag + "', " + number;
        }
    }

    private static List<Side> side(Random random) {
        return IntStream.range(0, random.nextInt(9))
                .mapToObj(number -> new Side(
                        random.nextInt(5) == 0 ? null : random.nextInt(2),
                        List.of("", "a", "A").get(random.nextInt(3)),
                        number))
                .toList();
    }

    @Property(tries = 10, seed = "1")
    void joinsOfEachKind(@ForAll Random random) {
        List<Side> left = side(random);
        List<Side> right = side(random);
        Map<String, List<String>> expected = new HashMap<>();
        BiConsumer<String, String> add = (kinds, row) -> Stream.of(kinds.split(" "))
                .forEach(kind ->
                        expected.computeIfAbsent(kind, key -> new ArrayList<>()).add(row));
        for (Side one : left) {
            boolean first = left.subList(0, one.number()).stream().noneMatch(one::matches);
            right.stream()
                    .filter(one::matches)
                    .forEach(other -> add.accept(
                            "inner leftouter rightouter fullouter" + (first ? " innerunique" : ""),
                            row(one.number(), other.number())));
            boolean matched = right.stream().anyMatch(one::matches);
            add.accept(matched ? "leftsemi" : "leftanti leftouter fullouter", row(one.number(), null));
        }
        for (Side other : right) {
            boolean matched = left.stream().anyMatch(other::matches);
            add.accept(matched ? "rightsemi" : "rightanti rightouter fullouter", row(null, other.number()));
        }
        for (String kind :
                "innerunique inner leftouter rightouter fullouter leftsemi leftanti rightsemi rightanti".split(" ")) {
            assertThat(rows("datatable(k: long, t: string, l: long) " + left + " | join kind=" + kind
                            + " (datatable(k: long, u: string, r: long) " + right + ") on k, $right.u == $left.t"
                            + " | project column_ifexists('l', long(null)), column_ifexists('r', long(null))"))
                    .as(kind)
                    .containsExactlyInAnyOrderElementsOf(expected.getOrDefault(kind, List.of()));
        }
    }

    @Property(tries = 40, seed = "1")
    void namesAndLiteralsStayText(@ForAll Random random) {
        String stored = "c" + text(random, PIECES, 4).replace("\0", "");
        String name = "n" + text(random, PIECES, 4);
        String value = text(random, PIECES, 6);
        Generation table = house.generation(1, "id INTEGER", stored + " VARCHAR");
        house.upsert(table, 1, 1, value);
        house.upsert(table, 1, 2, value + "x");
        house.pin("shop." + stored.replace("$", ""), table, null, 1);
        String query =
                "[%s] | where [%s] == %s | project [%s] = bag_pack(%3$s, [%2$s])[%3$s] | summarize by [%4$s] = tostring([%4$s])"
                        .formatted(literal(stored.replace("$", "")), literal(stored), literal(value), literal(name));
        try (Answer answer = house.open(Language.KQL.statement(query))) {
            assertThat(answer.result().columns()).extracting(Result.Field::name).containsExactly(name);
            assertThat(House.rows(answer.result())).containsExactly(row(value));
        }
    }
}

package io.streamhouse.sql.promql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LanguageTest {
    private static final Times MINUTE = Times.instant(60_000);
    private static final Store STORE = new Store()
            .add("trips city=oslo line=2", "100 110 120 130 10 20 30")
            .add("trips city=oslo line=10", "0 0 0 0 0 3 6")
            .add("trips city=rome line=1", "5 5 5 5 5 stale")
            .add("seats city=oslo", "_ _ _ 2 _ _ 3")
            .add("heat", "4 1 NaN 7 7 2 9")
            .add("old", "_ _ _ 1")
            .add("wait le=1", "_ _ _ _ _ _ 10")
            .add("wait le=3", "_ _ _ _ _ _ 30")
            .add("wait le=+Inf", "_ _ _ _ _ _ 40")
            .add("up job=a instance=i", "_ _ _ _ _ _ 1")
            .add("target_info job=a instance=i zone=z", "_ _ _ _ _ 1");

    /** At 60 s, with a lookback of 30 s. Each answer was worked out from the definition. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '§', textBlock = """
            -2 ^ 2 * 3 + 2 ^ 3 ^ 2 % 10                      => -10
            0x10 + 010 + 1_0 + 1m30s + .5e1                  => 129
            1 ^ NaN + (2 > bool 1)                           => 2
            "a\\tb\\303\\251\\u00e9"                         => a\tbéé
            trips                                            => trips,oslo,10 6; trips,oslo,2 30
            {"trips", line!~"1.*", other=""} offset 20s      => trips,oslo,2 10
            old                                              => §§
            old offset 1ms                                   => old 1
            timestamp(old @ 45)                              => 30
            trips{city="rome"}[30s]                          => trips,rome,1 5
            heat[30s:20s]                                    => heat 7 9
            increase(trips{line="2"}[40s])                   => oslo,2 40
            rate(trips{line="2"}[2m])                        => oslo,2 0.541666667
            increase(trips{line="10"}[25s])                  => oslo,10 6
            increase(trips{line="2"}[25s] anchored)          => oslo,2 30
            increase(trips{line="2"}[15s] smoothed)          => oslo,2 15
            delta(heat[20s])                                 => 14
            irate(trips{line="2"}[1m] offset 20s)            => oslo,2 1
            idelta(heat[1m]) + resets(heat[2m]) * 10         => 27
            changes(heat[2m])                                => 5
            predict_linear(trips{line="2"}[30s], 10)         => oslo,2 40
            deriv(seats[1m])                                 => oslo 0.0333333333
            double_exponential_smoothing(heat[30s], .5, .5)  => 3
            max_over_time(heat[1m]) - min_over_time(heat[1m]) => 8
            ts_of_min_over_time(heat[1m])                    => 10
            quantile_over_time(0.5, heat[2m])                => 4
            mad_over_time(heat[30s])                         => 2
            stdvar_over_time(heat[20s])                      => 12.25
            avg_over_time(vector(1e308)[1m:10s])             => 1e+308
            last_over_time(old[1m])                          => old 1
            absent_over_time(old{a="b", c=~"d"}[1m])         => b 1
            SUM(trips) WITHOUT (line)                        => oslo 36
            quantile(0.25, trips)                            => 12
            count_values by (city) ("n", trips offset 1m)    => oslo,0 1; oslo,100 1; rome,5 1
            topk(2, trips @ 0)                               => trips,oslo,2 100; trips,rome,1 5
            count(limit_ratio(.3, wait) or limit_ratio(-.7, wait)) => 3
            sort_desc(trips)                                 => trips,oslo,2 30; trips,oslo,10 6
            sort_by_label(trips, "line")                     => trips,oslo,2 30; trips,oslo,10 6
            trips / on (city) group_left seats               => oslo,10 2; oslo,2 10
            seats < ignoring (line) group_right trips        => trips,oslo,10 3; trips,oslo,2 3
            10 < trips                                       => trips,oslo,2 30
            sum by (city) (trips @ 0) + fill (1) seats       => oslo 103; rome 6
            trips @ 0 unless on (city) seats                 => trips,rome,1 5
            histogram_quantile(0.5, wait)                    => 2
            histogram_quantile(0.9, wait)                    => 3
            histogram_fraction(0.5, 2, wait)                 => 0.375
            histogram_quantiles(wait, "q", 0.1, 1)           => 0.1 0.4; 1.0 3
            label_replace(seats, "to", "$1-${n}x$nx$$", "city", "(o)(?P<n>s).*") => seats,oslo,o-sx$ 3
            label_join(-seats, "city", "/", "__name__", "city") => seats/oslo -3
            info(up)                                         => up,i,a,z 1
            round(clamp(trips, 7, 20), 5)                    => oslo,10 5; oslo,2 20
            days_in_month(vector(951782400)) * day_of_week() => 116
            log2(vector(2 ^ -1074)) + sinh(asinh(vector(-3))) => -1077
            """)
    void answers(String query, String expected) {
        assertThat(STORE.answer(query, MINUTE)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '§', textBlock = """
            sum(trips                       => SYNTAX_ERROR: Syntax error at line 1, column 10: the query ends too soon
            trips{city=oslo}                => column 12: oslo is not expected
            rate(trips)                     => column 6: rate takes a range vector here, not an instant vector
            rat(trips[1m])                  => NOT_SUPPORTED: The function rat at line 1, column 1
            1 + histogram_sum(wait)         => NOT_SUPPORTED: histogram_sum at line 1, column 5 is for native histograms
            wait </ 1                       => is for native histograms
            clamp(trips, 1)                 => clamp takes 3 arguments, not 2
            {a=~".*"}                       => a selector needs
            trips{a=~"(?=b)"}               => column 10: this regular expression is not valid
            trips{a=~"((a{99}){99}){99}"}   => it is too large
            trips{a=~"(a{999})(?s){999}"}   => it is too large
            trips{a=~"(?i)[ -\\u2000]"}     => (?i) cannot be used
            trips{a="\\d"}                  => \\d is not an escape
            (trips)[1m]                     => a range can only come straight after a selector
            trips offset 1m offset 1m       => offset is given twice
            trips[1s1m]                     => is not a number or a duration
            trips[1m-60]                    => must be 1ms or more
            1 > 2                           => needs bool
            abs by (a) (trips)              => only an aggregation
            trips + on (city) seats         => QUERY_FAILED: Several series on the left of + match {city="oslo"}
            seats + on (city) trips         => Several series on the right
            -{city="oslo", line=""} or -trips * on () group_left heat or label_replace(wait, "le", "", "le", ".*") => the same labels
            sum_over_time(heat[1y:1ms])     => MEMORY_LIMIT_EXCEEDED
            sum_over_time(trips[1m:1ms])    => The query would hold more than 100000 samples
            """)
    void refusals(String query, String expected) {
        assertThat(STORE.answer(query, MINUTE)).contains(expected);
    }

    @Test
    void whatNestsOrGrowsIsBounded() {
        for (String query : List.of(
                "(".repeat(65) + "1" + ")".repeat(65),
                "-".repeat(501) + "1",
                "1" + "^1".repeat(501),
                "1" + " ".repeat(1 << 18))) {
            assertThat(STORE.answer(query, MINUTE)).startsWith("REQUEST_TOO_LARGE");
        }
        assertThat(STORE.answer(
                        "abs(".repeat(64) + "-".repeat(250) + "heat" + "+1".repeat(250) + ")".repeat(64), MINUTE))
                .isEqualTo("259");
        assertThat(STORE.answer("label_join(".repeat(20) + "seats" + ",'city','','city','city')".repeat(20), MINUTE))
                .contains("A label would be longer");
    }

    @Test
    void regularExpressionsAreBoundedByTheMemoryThatTheyTake() {
        String large = "a=~'(a{999}){90}',";
        assertThat(STORE.answer("trips{" + large.repeat(10_000) + "}", MINUTE)).startsWith("REQUEST_TOO_LARGE");
        assertThatThrownBy(() -> Query.selectors(Collections.nCopies(200, "trips{" + large + "}")))
                .hasMessageContaining("has regular expressions of more than");
        for (String regex : List.of("(a?)".repeat(20_000), "\\pL".repeat(30_000))) {
            assertThat(STORE.answer("{a=~`" + regex + "`}", MINUTE)).contains("it is too large");
        }
        assertThat(STORE.answer("seats{city=~`" + "(10\\.0\\.0\\.1)|".repeat(100) + "\\pL{1,255}`}", MINUTE))
                .isEqualTo(STORE.answer("seats", MINUTE));
    }

    /** Each took time by the square of its length. */
    @Test
    void longRunsAreReadOnce() {
        assertThat(STORE.answer("\"" + "\\\"".repeat(130_000), MINUTE)).contains("column 1: this string has no end");
        assertThat(STORE.answer("trips[" + "a:".repeat(130_000), MINUTE)).startsWith("SYNTAX_ERROR");
    }

    @Test
    void aRangeQueryKnowsItsOwnTimes() {
        Times times = Times.range(10_000, 35_000, 10_000);
        assertThat(STORE.answer("heat @ end() + time() - start() + step() * range()", times))
                .isEqualTo("257 267 277");
        assertThat(STORE.answer("heat[1m]", times)).startsWith("INVALID_REQUEST");
    }

    @Test
    void theManualListsEveryFunction() throws IOException {
        String page = Files.readString(Path.of("..", "docs", "promql.md"));
        String section = page.substring(page.indexOf("## Functions"), page.indexOf("## Differences"));
        assertThat(Pattern.compile("`(\\w+)`").matcher(section).results().map(found -> found.group(1)))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(Functions.names().stream(), Functions.aggregations().stream())
                                .toList());
    }
}

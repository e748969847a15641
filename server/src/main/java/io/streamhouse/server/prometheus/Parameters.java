package io.streamhouse.server.prometheus;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.Settings;
import io.streamhouse.sql.promql.Query;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Selection;
import io.streamhouse.sql.promql.table.MetricsTable;
import io.streamhouse.sql.syntax.Setting;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Those of a request, from its form and its query string. Times and durations come out in milliseconds. */
record Parameters(Map<String, List<String>> fields) {
    private static final double LONGEST_SECONDS = Long.MAX_VALUE / 1e9;

    /** How Prometheus's own clients say "for ever". */
    private static final Pattern ENDLESS = Pattern.compile("-?\\d{9}-\\d\\d-\\d\\dT.*");

    Optional<String> text(String name) {
        return fields.getOrDefault(name, List.of()).stream().findFirst().filter(text -> !text.isEmpty());
    }

    Session session(Principal principal) {
        Session session = Session.of(principal);
        for (Setting setting : List.of(Setting.TIER, Setting.FRESHNESS)) {
            session = Settings.with(session, setting, text(setting.sql()).orElse(null));
        }
        return session;
    }

    Optional<Long> time(String name) {
        return text(name).map(text -> {
            if (ENDLESS.matcher(text).matches()) {
                return text.startsWith("-") ? -Grid.FURTHEST_MILLIS : Grid.FURTHEST_MILLIS;
            }
            double millis = Numbers.parse(text).orElseGet(() -> seconds(text)) * 1000;
            if (Double.isNaN(millis) || Math.abs(millis) > Grid.FURTHEST_MILLIS) {
                throw invalid(
                        name, "is not a time", "Give seconds since 1970, or a time such as 2031-05-06T07:08:09Z.");
            }
            return Math.round(millis);
        });
    }

    private static double seconds(String timestamp) {
        try {
            return OffsetDateTime.parse(timestamp).toInstant().toEpochMilli() / 1000.0;
        } catch (DateTimeException | ArithmeticException e) {
            return Double.NaN;
        }
    }

    Optional<Long> duration(String name) {
        return text(name).map(text -> {
            double seconds =
                    Numbers.parse(text).orElseGet(() -> Numbers.duration(text).orElse(Double.NaN));
            if (Double.isNaN(seconds) || seconds < 0 || seconds > LONGEST_SECONDS) {
                throw invalid(name, "is not a duration", "Give seconds, or a duration such as 1m30s.");
            }
            return Math.round(seconds * 1e6) / 1000;
        });
    }

    /** The most items of an answer. */
    long limit() {
        String text = text("limit").orElse("0");
        if (!text.matches("\\d{1,18}")) {
            throw invalid("limit", "is not a count", "Give one, or 0 for no limit.");
        }
        return Long.parseLong(text) == 0 ? Long.MAX_VALUE : Long.parseLong(text);
    }

    /** One for each {@code match[]}, between {@code start} and {@code end}; without any, one for all series. */
    List<Selection> selections() {
        long after = time("start").orElse(-Grid.FURTHEST_MILLIS) - 1;
        long upTo = time("end").orElse(Grid.FURTHEST_MILLIS);
        List<String> selectors = fields.getOrDefault("match[]", List.of());
        if (selectors.size() > MetricsTable.MOST_SELECTORS) {
            throw invalid(
                    "match[]",
                    "is given more than " + MetricsTable.MOST_SELECTORS + " times",
                    "Make several requests.");
        }
        return selectors.isEmpty()
                ? List.of(new Selection(List.of(), after, upTo))
                : Query.selectors(selectors).stream()
                        .map(matchers -> new Selection(matchers, after, upTo))
                        .toList();
    }

    static StreamhouseException missing(String name) {
        return invalid(name, "is missing", "Give it in the query string, or in a form.");
    }

    private static StreamhouseException invalid(String name, String fault, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_REQUEST, "The parameter " + name + " " + fault, hint);
    }
}

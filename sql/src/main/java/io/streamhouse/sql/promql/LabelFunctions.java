package io.streamhouse.sql.promql;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Regexes;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that read or write labels. */
final class LabelFunctions {
    private static final int LONGEST_VALUE = 1 << 16;
    private static final Pattern REFERENCE = Pattern.compile("\\$(?:\\$|([\\pL\\p{Nd}_]+)|\\{([\\pL\\p{Nd}_]+)\\})");
    private static final java.util.regex.Pattern PIECE = java.util.regex.Pattern.compile("\\d++|\\D++");

    private LabelFunctions() {}

    static List<Series> replace(Arguments arguments) {
        // First, so that nested calls do not hold their patterns all at once.
        List<Series> vector = arguments.vector(0);
        Pattern pattern;
        try {
            pattern = Regexes.compile(arguments.text(4));
        } catch (IllegalArgumentException e) {
            throw Refusals.failed(
                    "The regular expression of label_replace is not valid: " + e.getMessage(),
                    "The syntax is that of RE2.");
        }
        return relabelled(arguments, vector, labels -> {
            Matcher match = pattern.matcher(labels.get(arguments.text(3)));
            return match.matches() ? expanded(arguments.text(2), match) : null;
        });
    }

    /** A reference to a group that does not exist is empty. */
    private static String expanded(String template, Matcher match) {
        StringBuilder text = new StringBuilder();
        int done = 0;
        for (Matcher reference = REFERENCE.matcher(template); reference.find(); done = reference.end()) {
            append(text, template.substring(done, reference.start()));
            String name = reference.group(1) == null ? reference.group(2) : reference.group(1);
            if (name == null) {
                text.append('$');
            } else {
                int group = name.matches("0|[1-9]\\d{0,7}")
                        ? Integer.parseInt(name)
                        : match.pattern().namedGroups().getOrDefault(name, -1);
                append(
                        text,
                        group < 0 || group > match.groupCount()
                                ? ""
                                : Objects.requireNonNullElse(match.group(group), ""));
            }
        }
        return append(text, template.substring(done)).toString();
    }

    static List<Series> join(Arguments arguments) {
        List<String> sources =
                IntStream.range(3, arguments.count()).mapToObj(arguments::label).toList();
        return relabelled(arguments, arguments.vector(0), labels -> {
            StringBuilder text = new StringBuilder();
            for (int index = 0; index < sources.size(); index++) {
                append(append(text, index == 0 ? "" : arguments.text(2)), labels.get(sources.get(index)));
            }
            return text.toString();
        });
    }

    private static StringBuilder append(StringBuilder text, String more) {
        if (text.length() + more.length() > LONGEST_VALUE) {
            throw Refusals.failed(
                    "A label would be longer than " + LONGEST_VALUE + " characters", "Make it from less.");
        }
        return text.append(more);
    }

    /** A series for which there is no value stays as it is. */
    private static List<Series> relabelled(
            Arguments arguments, List<Series> vector, Function<Labels, @Nullable String> values) {
        String label = arguments.label(1);
        List<Series> result = new ArrayList<>();
        for (Series each : vector) {
            String value = values.apply(each.labels());
            Series changed = value == null
                    ? each
                    : new Series(
                            each.labels().with(label, value),
                            each.dropsName() && !label.equals(Labels.NAME),
                            each.values());
            arguments.evaluator().budget().take(changed.labels().weight());
            result.add(changed);
        }
        return Series.merged(result);
    }

    /** 1 where the vector has no value, with the labels that the first argument fixes, if it is a selector. */
    static List<Series> absent(Arguments arguments, List<Series> vector) {
        Map<String, String> fixed = new HashMap<>();
        if (arguments.written(0) instanceof Expression.Selector selector) {
            for (LabelMatcher each : selector.matchers()) {
                if (each.isEquality()) {
                    fixed.merge(each.label(), each.value(), (first, second) -> "");
                } else {
                    fixed.replace(each.label(), "");
                }
            }
        }
        fixed.remove(Labels.NAME);
        BitSet present = BinaryOperation.steps(vector);
        return arguments.generate(Labels.of(fixed), step -> present.get(step) ? Series.ABSENT : 1);
    }

    /** By the labels that are named, and then by all. */
    static Comparator<Series> order(Arguments arguments) {
        List<String> names = IntStream.range(1, arguments.count())
                .mapToObj(arguments::text)
                .distinct()
                .toList();
        return (one, other) -> {
            arguments.evaluator().budget().checkCancelled();
            for (String name : names) {
                int order = Arrays.compare(
                        pieces(one.labels().get(name)), pieces(other.labels().get(name)), LabelFunctions::naturally);
                if (order != 0) {
                    return order;
                }
            }
            return one.labels().compareTo(other.labels());
        };
    }

    private static String[] pieces(String text) {
        return PIECE.matcher(text)
                .results()
                .map(java.util.regex.MatchResult::group)
                .toArray(String[]::new);
    }

    /** Runs of digits compare as numbers. */
    private static int naturally(String one, String other) {
        if (Stream.of(one, other).anyMatch(piece -> piece.charAt(0) < '0' || piece.charAt(0) > '9')) {
            return one.compareTo(other);
        }
        int width = Math.max(one.length(), other.length());
        return ("0".repeat(width - one.length()) + one).compareTo("0".repeat(width - other.length()) + other);
    }
}

package io.streamhouse.sql.promql.series;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A condition on one label. A series without the label has it empty. */
public final class LabelMatcher {
    private static final Pattern WORDS = Pattern.compile("[\\w:|/-]*+");

    private final String label;
    private final String operator;
    private final String value;
    private final @Nullable Set<String> choices;
    private final Predicate<String> test;

    /**
     * The operator is {@code =}, {@code !=}, {@code =~} or {@code !~}.
     *
     * @throws IllegalArgumentException for a regular expression that is not valid
     */
    public LabelMatcher(String label, String operator, String value) {
        this.label = label;
        this.operator = operator;
        this.value = value;
        Set<String> listed = !operator.endsWith("~")
                ? Set.of(value)
                : WORDS.matcher(value).matches() ? new LinkedHashSet<>(List.of(value.split("\\|", -1))) : null;
        choices = listed;
        Predicate<String> found = listed == null ? Regexes.compile(value)::matches : listed::contains;
        test = isNegated() ? found.negate() : found;
    }

    public String label() {
        return label;
    }

    public String value() {
        return value;
    }

    public boolean isEquality() {
        return operator.equals("=");
    }

    public boolean isNegated() {
        return operator.startsWith("!");
    }

    /** The values that it looks for, or null if only its regular expression can tell. */
    public @Nullable Set<String> choices() {
        return choices;
    }

    /** What its regular expression takes, as characters once the repeats are written out. */
    public long weight() {
        return choices == null ? Regexes.weight(value) : 0;
    }

    public boolean matches(String text) {
        return test.test(text);
    }

    public static boolean allMatch(List<LabelMatcher> matchers, Labels labels) {
        return matchers.stream().allMatch(each -> each.matches(labels.get(each.label)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LabelMatcher that
                && label.equals(that.label)
                && operator.equals(that.operator)
                && value.equals(that.value);
    }

    @Override
    public int hashCode() {
        return Objects.hash(label, operator, value);
    }
}

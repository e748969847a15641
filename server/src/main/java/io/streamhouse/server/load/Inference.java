package io.streamhouse.server.load;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.server.load.LoadOptions.DateOrder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides from a survey what type a column has and how it spells its values. It refuses to guess, and notes what it decided. */
final class Inference {
    private static final Pattern DATE_NAME =
            Pattern.compile("(?i)(?:^|_)(?:date|day|created|updated)$|^date_|datum$|_(?:at|on)$");
    private static final Pattern WITH_UNIT = Pattern.compile("'-?\\d[\\d.,]* ?(?:%|\\p{L}{1,3})'");

    /** 1954 and 2064, as spreadsheets count days. */
    private static final double LEAST_SERIAL = 20_000;

    private static final double MOST_SERIAL = 60_000;

    private final Survey survey;
    private final LoadOptions options;
    private final Consumer<String> notes;
    private final boolean delimited;

    /** Spreadsheets use semicolons where the comma is the decimal mark. */
    private final char usualMark;

    /** What the columns show that can be read in only one way. */
    private final Set<Character> marksSeen = new HashSet<>();

    private final Set<DateOrder> ordersSeen = new HashSet<>();
    private final Map<String, Sighting> pointsAssumed = new HashMap<>();

    Inference(Survey survey, LoadOptions options, Consumer<String> notes) {
        this.survey = survey;
        this.options = options;
        this.notes = notes;
        delimited = survey.delimiter() != null;
        usualMark = Objects.equals(survey.delimiter(), ';') ? ',' : '.';
        for (Survey.Field field : survey.fields()) {
            ColumnProfile profile = field.profile();
            if (profile.isNumeric()
                    && marks(profile).size() == 1
                    && profile.bestNumbers().type() != Primitive.VARCHAR) {
                marksSeen.add(profile.bestNumbers().mark);
            }
            if (profile.isDated() && orders(profile).size() == 1) {
                ordersSeen.add(profile.bestDates().order);
            }
        }
    }

    /**
     * How to read a field.
     *
     * @param given the type that the table or the user gives it
     */
    Conversion conversion(String name, Survey.Field field, @Nullable DataType given, boolean asked) {
        ColumnProfile profile = field.profile();
        DataType type = given != null ? given : field.declared() != null ? field.declared() : type(name, profile);
        DataType element = type instanceof DataType.ListOf list ? list.element() : type;
        ColumnProfile values = profile.elements != null ? profile.elements : profile;
        boolean dated = element == Primitive.DATE || element == Primitive.TIMESTAMP || element == Primitive.TIMESTAMPTZ;
        boolean numeric = element instanceof DataType.Decimal
                || Set.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT, Primitive.REAL, Primitive.DOUBLE)
                        .contains(element);
        if (element != Primitive.VARCHAR && values.firstNullWord != null) {
            note(name, values.firstNullWord + ", and such words were read as NULL");
        }
        if (element == Primitive.VARCHAR && values.firstDecomposed != null) {
            note(
                    name,
                    values.firstDecomposed
                            + " with an accent as a character of its own, and was kept so; nfc_normalize() joins them");
        }
        char mark = numeric ? mark(name, values) : values.bestNumbers().mark;
        if (pointsAssumed.containsKey(name)) {
            note(name, pointsAssumed.get(name) + ", read with a decimal point; --decimal comma reads it as thousands");
        }
        return new Conversion(
                type, mark, dated ? order(name, values) : DateOrder.YMD, asked, survey.emptyIsNull(), options.nulls());
    }

    private DataType type(String name, ColumnProfile profile) {
        if (profile.values == 0 || profile.objects > 0) {
            return Primitive.VARCHAR;
        }
        if (profile.lists > 0) {
            ColumnProfile elements = requireNonNull(profile.elements);
            return profile.lists == profile.values && elements.lists + elements.objects == 0
                    ? new DataType.ListOf(type(name, elements))
                    : Primitive.VARCHAR;
        }
        // JSON says which values are text, so text that looks like a number or a boolean was meant as text.
        boolean textMayBeTyped = delimited || profile.strings < profile.values;
        if (profile.booleans == profile.values && textMayBeTyped) {
            return Primitive.BOOLEAN;
        }
        if (profile.isNumeric()) {
            return numberType(name, profile, textMayBeTyped);
        }
        if (profile.isDated() && profile.bestDates().firstInexact == null) {
            return profile.bestDates().type();
        }
        if (profile.times == profile.values) {
            return Primitive.TIME;
        }
        explainText(name, profile);
        return Primitive.VARCHAR;
    }

    private DataType numberType(String name, ColumnProfile profile, boolean textMayBeTyped) {
        if (marks(profile).stream().allMatch(numbers -> numbers.type() == Primitive.VARCHAR)) {
            Sighting code = profile.bestNumbers().firstCode;
            note(
                    name,
                    "it is VARCHAR to keep every digit, since "
                            + (code != null ? code : profile.firstValue + " and the like"));
            return Primitive.VARCHAR;
        }
        if (!textMayBeTyped) {
            note(
                    name,
                    "it is VARCHAR, since its numbers are in quotes; "
                            + Refusals.typeOption(
                                    name, profile.bestNumbers().type().sql()) + " reads them as numbers");
            return Primitive.VARCHAR;
        }
        char mark = mark(name, profile);
        NumberProfile numbers = profile.numbers.stream()
                .filter(each -> each.mark == mark)
                .findFirst()
                .orElseThrow();
        if (numbers.currency != 0) {
            note(name, "the sign " + numbers.currency + " was left out of its numbers");
        }
        if (delimited && mark == ',' && usualMark == '.' && options.decimalMark() == null) {
            note(
                    name,
                    "its commas were read as decimal marks; " + Refusals.typeOption(name, "VARCHAR")
                            + " keeps it as text");
        }
        if (delimited
                && numbers.least >= LEAST_SERIAL
                && numbers.most <= MOST_SERIAL
                && DATE_NAME.matcher(name).find()) {
            throw Refusals.ambiguous(
                    "Column " + name + " may hold a spreadsheet's day numbers: " + profile.firstValue,
                    "Add " + Refusals.typeOption(name, numbers.type() == Primitive.BIGINT ? "DATE" : "TIMESTAMP")
                            + " if they are dates, or "
                            + Refusals.typeOption(name, numbers.type().sql()) + " if they are numbers.");
        }
        return numbers.type();
    }

    /** Names the value that kept a column from the type that most of its values have. */
    private void explainText(String name, ColumnProfile profile) {
        NumberProfile numbers = profile.bestNumbers();
        DateProfile dates = profile.bestDates();
        Sighting first = profile.firstValue;
        if (profile.isDated()) {
            note(name, "it is VARCHAR, since " + dates.firstInexact + ", which is finer than a microsecond");
        } else if (numbers.fits >= numbers.misfits && numbers.firstMisfit != null) {
            note(
                    name,
                    "it is VARCHAR, since " + numbers.firstMisfit
                            + " among its numbers; --null TEXT reads such a value as NULL");
        } else if (dates.fits >= dates.misfits && dates.firstMisfit != null) {
            note(
                    name,
                    "it is VARCHAR, since " + dates.firstMisfit
                            + " among its dates; --null TEXT reads such a value as NULL");
        } else if (first != null && WITH_UNIT.matcher(first.text()).matches()) {
            note(name, "it is VARCHAR, since " + first + ", a number with a unit");
        }
    }

    private char mark(String name, ColumnProfile profile) {
        List<NumberProfile> marks = marks(profile);
        NumberProfile best = marks.get(0);
        Sighting doubt = profile.doubtfulComma != null ? profile.doubtfulComma : profile.doubtfulPoint;
        if (doubt == null) {
            return best.mark;
        }
        if (marks.size() == 1 && (best.mark == usualMark || best.grouped || isOnlyDecimal(profile, best.mark))) {
            return best.mark;
        }
        if (marks.size() > 1 && marksSeen.size() == 1) {
            char seen = marksSeen.iterator().next();
            if (seen == usualMark || isOnlyDecimal(profile, seen)) {
                return seen;
            }
        }
        // No program writes 870 beside 5.400 and means decimals.
        boolean likeThousands = best.bare && best.padded;
        if (marks.size() > 1
                && usualMark == '.'
                && isOnlyDecimal(profile, '.')
                && !marksSeen.contains(',')
                && !likeThousands) {
            pointsAssumed.putIfAbsent(name, doubt);
            return '.';
        }
        throw Refusals.ambiguous(
                "Line " + doubt.place() + ", column " + name + ": " + doubt.text()
                        + " may have a decimal mark or a thousands separator",
                "Add --decimal point if this file writes one and a half as 1.5, or --decimal comma if as 1,5.");
    }

    /** Whether, with this mark, none of the doubtful values has thousands. */
    private static boolean isOnlyDecimal(ColumnProfile profile, char mark) {
        return (mark == '.' ? profile.doubtfulComma : profile.doubtfulPoint) == null;
    }

    private DateOrder order(String name, ColumnProfile profile) {
        List<DateProfile> orders = orders(profile);
        Sighting doubt = profile.doubtfulDate;
        if (orders.size() > 1 && doubt != null) {
            orders = orders.stream()
                    .filter(each -> ordersSeen.equals(Set.of(each.order)))
                    .toList();
            if (orders.isEmpty()) {
                throw Refusals.ambiguous(
                        "Line " + doubt.place() + ", column " + name + ": " + doubt.text()
                                + " is an ambiguous date, and no other shows whether the day or the month comes first",
                        "Add --date-order dmy, mdy or ymd.");
            }
        }
        DateProfile dates = orders.get(0);
        if (dates.firstShortYear != null) {
            note(
                    name,
                    dates.firstShortYear + ", and two-digit years were read as " + (1900 + TimeText.PIVOT_YEAR) + " to "
                            + (1999 + TimeText.PIVOT_YEAR));
        }
        if (dates.type() == Primitive.TIMESTAMPTZ && dates.firstWithoutZone != null) {
            note(name, dates.firstWithoutZone + ", and times without a zone were read as UTC");
        }
        return dates.order;
    }

    private static List<NumberProfile> marks(ColumnProfile profile) {
        return profile.numbers.stream()
                .filter(each -> each.fits == profile.bestNumbers().fits)
                .toList();
    }

    private static List<DateProfile> orders(ColumnProfile profile) {
        return profile.dates.stream()
                .filter(each -> each.fits == profile.bestDates().fits)
                .toList();
    }

    private void note(String column, String text) {
        notes.accept("Column " + column + ": " + text + ".");
    }
}

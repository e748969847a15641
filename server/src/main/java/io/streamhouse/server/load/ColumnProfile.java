package io.streamhouse.server.load;

import io.streamhouse.server.load.LoadOptions.DateOrder;
import java.text.Normalizer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every way of reading a column, each tried on all of its values, in constant memory. */
final class ColumnProfile {
    /** A reading that fails this often, and more often than not, is tried no further. */
    private static final int HOPELESS = 200;

    final List<NumberProfile> numbers;
    final List<DateProfile> dates;
    long values;
    long booleans;
    long times;
    long strings;
    long lists;
    long objects;

    /** Words such as n/a, which are NULL unless the column is text. */
    @Nullable
    Sighting firstNullWord;

    @Nullable
    Sighting firstValue;

    @Nullable
    Sighting firstDecomposed;

    /** Such as 1.234 and 1,234, which are one number with one decimal mark and another with the other. */
    @Nullable
    Sighting doubtfulPoint;

    @Nullable
    Sighting doubtfulComma;

    @Nullable
    Sighting doubtfulDate;

    @Nullable
    ColumnProfile elements;

    private final LoadOptions options;

    ColumnProfile(LoadOptions options) {
        this.options = options;
        Character mark = options.decimalMark();
        DateOrder order = options.dateOrder();
        numbers = (mark == null ? Stream.of('.', ',') : Stream.of(mark))
                .map(NumberProfile::new)
                .toList();
        dates = (order == null ? Stream.of(DateOrder.values()) : Stream.of(order))
                .map(DateProfile::new)
                .toList();
    }

    void add(@Nullable Object cell, long place) {
        if (cell instanceof Records.Nested nested) {
            addNested(nested, place);
        } else if (cell instanceof Records.Literal literal) {
            count(literal.text(), place);
            NumberText number = NumberText.read(literal.text(), '.');
            numbers.forEach(profile -> profile.add(number, literal.text(), place));
        } else if (cell instanceof String written && !options.nulls().contains(written)) {
            addText(written.strip(), place);
        }
    }

    /** The reading that the most values fit, or the first of equals. */
    NumberProfile bestNumbers() {
        NumberProfile last = numbers.get(numbers.size() - 1);
        return last.fits > numbers.get(0).fits ? last : numbers.get(0);
    }

    DateProfile bestDates() {
        return Collections.max(dates, Comparator.comparingLong(profile -> profile.fits));
    }

    boolean isNumeric() {
        return values > 0 && bestNumbers().fits > 0 && bestNumbers().misfits == 0 && lists + objects == 0;
    }

    boolean isDated() {
        return strings == values && bestDates().fits > 0 && bestDates().misfits == 0;
    }

    private void addNested(Records.Nested nested, long place) {
        values++;
        List<@Nullable Object> list = nested.elements();
        if (list == null) {
            objects++;
            return;
        }
        lists++;
        ColumnProfile profile = elements != null ? elements : new ColumnProfile(options);
        elements = profile;
        list.forEach(element -> profile.add(element, place));
    }

    private void count(String text, long place) {
        values++;
        firstValue = Sighting.first(firstValue, place, text);
        booleans += text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? 1 : 0;
    }

    private void addText(String text, long place) {
        if (text.isEmpty()) {
            return;
        }
        if (Conversion.isNullWord(text)) {
            firstNullWord = Sighting.first(firstNullWord, place, text);
            return;
        }
        count(text, place);
        strings++;
        TimeText time = times == strings - 1 && text.length() >= "00:00".length() ? TimeText.time(text) : null;
        if (time != null && time.isExact()) {
            times++;
        }
        if (firstDecomposed == null && !Normalizer.isNormalized(text, Normalizer.Form.NFC)) {
            firstDecomposed = Sighting.first(null, place, text);
        }
        NumberProfile best = bestNumbers();
        boolean numeric = best.misfits < HOPELESS + best.fits && addNumber(text, place);
        DateProfile likeliest = bestDates();
        if (numeric) {
            dates.forEach(profile -> profile.add(null, text, place));
        } else if (likeliest.misfits < HOPELESS + likeliest.fits) {
            addDate(text, place);
        }
    }

    private boolean addNumber(String text, long place) {
        NumberProfile first = numbers.get(0);
        NumberText one = NumberText.read(text, first.mark);
        first.add(one, text, place);
        if (numbers.size() == 1) {
            return one != null;
        }
        NumberProfile second = numbers.get(1);
        NumberText other = text.indexOf('.') < 0 && text.indexOf(',') < 0 ? one : NumberText.read(text, second.mark);
        second.add(other, text, place);
        first.grouped |= one != null && other == null && one.groups() > 0;
        second.grouped |= other != null && one == null && other.groups() > 0;
        if (one != null && other != null && one.groups() > other.groups()) {
            doubtfulComma = Sighting.first(doubtfulComma, place, text);
        } else if (one != null && other != null && one.groups() < other.groups()) {
            doubtfulPoint = Sighting.first(doubtfulPoint, place, text);
        }
        return one != null || other != null;
    }

    private void addDate(String text, long place) {
        TimeText known = null;
        for (DateProfile profile : dates) {
            TimeText date = known != null && !known.ordered()
                    ? known
                    : TimeText.date(text, profile.order, options.dateOrder() != null);
            profile.add(date, text, place);
            if (date != null && known != null && date.day() != known.day()) {
                doubtfulDate = Sighting.first(doubtfulDate, place, text);
            }
            known = date != null ? date : known;
        }
    }
}

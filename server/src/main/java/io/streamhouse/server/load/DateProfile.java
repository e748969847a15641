package io.streamhouse.server.load;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.server.load.LoadOptions.DateOrder;
import org.jspecify.annotations.Nullable;

/** What all the values of a column are if they are dates in one order of day, month and year. */
final class DateProfile {
    final DateOrder order;
    long fits;
    long misfits;

    @Nullable
    Sighting firstMisfit;

    @Nullable
    Sighting firstInexact;

    @Nullable
    Sighting firstShortYear;

    @Nullable
    Sighting firstWithoutZone;

    private boolean timed;
    private boolean zoned;

    DateProfile(DateOrder order) {
        this.order = order;
    }

    void add(@Nullable TimeText date, String text, long place) {
        if (date == null) {
            if (!Conversion.isInfinity(text)) {
                misfits++;
                firstMisfit = Sighting.first(firstMisfit, place, text);
            }
            return;
        }
        fits++;
        timed |= date.timed();
        zoned |= date.zoned();
        firstInexact = date.isExact() ? firstInexact : Sighting.first(firstInexact, place, text);
        firstShortYear = date.shortYear() ? Sighting.first(firstShortYear, place, text) : firstShortYear;
        firstWithoutZone = date.zoned() ? firstWithoutZone : Sighting.first(firstWithoutZone, place, text);
    }

    DataType type() {
        return zoned ? Primitive.TIMESTAMPTZ : timed ? Primitive.TIMESTAMP : Primitive.DATE;
    }
}

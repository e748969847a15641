package io.streamhouse.server.load;

import org.jspecify.annotations.Nullable;

/** A value of a column, and where it is. */
record Sighting(long place, String text) {
    static Sighting first(@Nullable Sighting earlier, long place, String text) {
        return earlier != null ? earlier : new Sighting(place, Refusals.show(text));
    }

    @Override
    public String toString() {
        return "line " + place + " has " + text;
    }
}

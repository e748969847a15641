package io.streamhouse.server.load;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import java.io.Closeable;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the rows of a file. A cell is null, a {@code String}, a {@code byte[]}, a {@link Literal} or a
 * {@link Nested}. A file that cannot be read throws a {@code StreamhouseException} that says where.
 */
interface Records extends Closeable {
    int MAX_COLUMNS = 1_000;
    int MAX_ROW_CHARACTERS = 8 << 20;

    /** A number or a boolean, spelt as programs do in every country. */
    record Literal(String text) {}

    /** A list, which has elements, or an object, which has none. Its text is JSON. */
    record Nested(String text, @Nullable List<@Nullable Object> elements) {}

    /** What a file is, once that has been worked out. Each call starts a pass. */
    interface Source {
        Records open() throws IOException;
    }

    /** The columns seen so far. One that the header gives no name has an empty one. */
    List<String> names();

    /** The next row, which may lack its last cells, or null after the last. */
    @Nullable
    Object @Nullable [] next() throws IOException;

    /** Where the row last given starts. */
    long place();

    default String placeName() {
        return "line";
    }

    /** How much of the file has been read, from 0 to 1. */
    double fraction();

    /** The type that the file itself gives a column. */
    default @Nullable DataType declaredType(int column) {
        return null;
    }

    /** The delimiter, if the file is of the kind that people and spreadsheets write, where every cell is text. */
    default @Nullable Character delimiter() {
        return null;
    }

    /** Whether the rows so far have no way to tell empty text from NULL. */
    default boolean emptyIsNull() {
        return false;
    }

    static String text(Object cell) {
        if (cell instanceof Literal literal) {
            return literal.text();
        }
        if (cell instanceof Nested nested) {
            return nested.text();
        }
        return cell instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : (String) cell;
    }

    static StreamhouseException tooManyColumns(String where) {
        return Refusals.invalid(
                where + " has more than " + MAX_COLUMNS + " columns", "Load fewer columns into each table.");
    }
}

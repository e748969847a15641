package io.streamhouse.connectors.cdc.kafka.message;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One field of a message, with the type that the message's own schema gives it, if it has one. */
public record Field(
        String name, @Nullable Object json, @Nullable FieldType type) {
    /** A field that is not read from JSON. Numbers, text, lists of text and instants are taken. */
    public static Field of(String name, @Nullable Object value) {
        return new Field(name, value instanceof Number ? new Numeral(value.toString()) : value, null);
    }

    /** Names that differ only in letter case are the same column's. */
    public static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    public static @Nullable Field named(List<Field> fields, String name) {
        for (Field field : fields) {
            if (field.name.equals(name) || fold(field.name).equals(fold(name))) {
                return field;
            }
        }
        return null;
    }

    public Field withoutValue() {
        return new Field(name, null, type);
    }
}

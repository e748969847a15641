package io.streamhouse.sql;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts names and values into DuckDB statements, where they stay names and values. */
public final class SqlText {
    private SqlText() {}

    public static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Of a table, with its schema if that is given. */
    public static String name(@Nullable String schema, String table) {
        return (schema == null ? "" : name(schema) + ".") + name(table);
    }

    public static String string(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    static String paths(List<Path> paths) {
        return paths.stream()
                .map(path -> string(path.toAbsolutePath().toString()))
                .collect(Collectors.joining(", ", "[", "]"));
    }

    /** A name as DuckDB compares it: only ASCII letters have a case. */
    public static String fold(String name) {
        char[] letters = name.toCharArray();
        for (int index = 0; index < letters.length; index++) {
            if (letters[index] < 0x80) {
                letters[index] = Character.toLowerCase(letters[index]);
            }
        }
        return new String(letters);
    }
}

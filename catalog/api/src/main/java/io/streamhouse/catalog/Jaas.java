package io.streamhouse.catalog;

/** The text of a JAAS entry, by which Fluss and Kafka take a password. */
public final class Jaas {
    private Jaas() {}

    /** For the {@link java.io.StreamTokenizer} that reads the entry. */
    public static String quote(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}

package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.kafka.message.Declarations;
import io.streamhouse.connectors.cdc.kafka.message.FieldType;
import io.streamhouse.connectors.cdc.kafka.message.Format;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.connectors.cdc.kafka.message.Placeholder;
import io.streamhouse.connectors.cdc.kafka.message.UnfitException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A Kafka source's own options, parsed.
 *
 * @param key as the user named it; empty for an append-only table, and where Debezium's message keys name it
 * @param skipsGaps whether reading goes on after messages were lost
 */
record KafkaOptions(
        Format format,
        String table,
        boolean appends,
        List<String> key,
        Layout.Rules rules,
        boolean startsAtEnd,
        boolean skipsGaps,
        Placeholder placeholder) {
    static final String TABLE = "table";
    static final Set<String> NAMES =
            Set.of("format", TABLE, "mode", "key", "columns", "other_fields", "start", "on_gap", "unavailable_value");

    /** Those that leave the rows already read as they are. */
    static final List<String> ALTERABLE = List.of("columns", "other_fields", "on_gap", "unavailable_value");

    private static final int LONGEST_TABLE_NAME = 249;

    static KafkaOptions of(Map<String, String> options) {
        if (!options.containsKey("format")) {
            throw invalid(
                    "A Kafka source needs a format", "Add WITH (format = 'json') or WITH (format = 'debezium-json').");
        }
        Format format = is(options, "format", "debezium-json", "json") ? Format.DEBEZIUM_JSON : Format.JSON;
        List<String> key = Declarations.key(options.getOrDefault("key", "").strip());
        boolean appends = options.containsKey("mode")
                ? is(options, "mode", "append", "upsert")
                : format == Format.JSON && key.isEmpty();
        if (appends ? !key.isEmpty() : format == Format.JSON && key.isEmpty()) {
            throw invalid(
                    appends ? "An append-only table has no key" : "Plain JSON cannot be upserted without a key",
                    "Give either key = 'column' or mode = 'append'.");
        }
        Map<String, FieldType> own =
                Declarations.columns(options.getOrDefault("columns", "").strip());
        boolean ignores = is(options, "other_fields", "ignore", "add");
        if (ignores && own.isEmpty()) {
            throw invalid(
                    "other_fields = 'ignore' would leave out every field", "List those to keep in the option columns.");
        }
        String table = options.getOrDefault(TABLE, "");
        if (table.isBlank()
                || table.length() > LONGEST_TABLE_NAME
                || table.equalsIgnoreCase(DeadLetters.TABLE)
                || table.matches("(?s).*[$\\p{Cc}].*")) {
            throw invalid(
                    "The topic's table cannot have that name",
                    "Name it with the option table: without $, and not " + DeadLetters.TABLE + ".");
        }
        String placeholder = options.getOrDefault("unavailable_value", Placeholder.DEFAULT);
        if (placeholder.isEmpty()) {
            throw invalid("unavailable_value is empty", "Give it Debezium's unavailable.value.placeholder.");
        }
        KafkaOptions parsed = new KafkaOptions(
                format,
                table,
                appends,
                key,
                new Layout.Rules(own, !ignores),
                is(options, "start", "latest", "earliest"),
                is(options, "on_gap", "continue", "stop"),
                new Placeholder(placeholder));
        try {
            new MessageRows(parsed).declaredLayout();
        } catch (UnfitException e) {
            throw invalid("Those columns make no table: " + e.reason(), "Change the option columns.");
        }
        return parsed;
    }

    /** Debezium's topics end in the name of their table. */
    static String defaultTable(String topic, Map<String, String> options) {
        boolean debezium = options.getOrDefault("format", "").strip().equalsIgnoreCase("debezium-json");
        return topic.substring(debezium ? topic.lastIndexOf('.') + 1 : 0).replaceAll("[.-]", "_");
    }

    private static boolean is(Map<String, String> options, String name, String one, String otherwise) {
        String value = options.getOrDefault(name, otherwise).strip();
        if (!value.equalsIgnoreCase(one) && !value.equalsIgnoreCase(otherwise)) {
            throw invalid(name + " = '" + value + "' is not known", "Choose '" + otherwise + "' or '" + one + "'.");
        }
        return value.equalsIgnoreCase(one);
    }

    static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }
}

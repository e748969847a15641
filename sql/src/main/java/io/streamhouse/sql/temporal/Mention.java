package io.streamhouse.sql.temporal;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.read.TableReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One place at which a query names a table or a common table expression, as parts of DuckDB's syntax tree.
 *
 * @param join the join whose right side it is
 * @param select the SELECT whose columns include its own, if nothing but joins lies between them
 */
record Mention(
        JsonNode table, @Nullable JsonNode join, @Nullable JsonNode select) {
    static List<Mention> allIn(JsonNode tree) {
        List<Mention> mentions = new ArrayList<>();
        collect(tree, null, null, mentions);
        return mentions;
    }

    TableReference reference() {
        return new TableReference(
                table.path("schema_name").textValue(), table.path("table_name").asText());
    }

    /** What the query calls the table. */
    String alias() {
        return table.path(table.has("alias") ? "alias" : "table_name").asText();
    }

    private static void collect(
            JsonNode part, @Nullable JsonNode join, @Nullable JsonNode select, List<Mention> mentions) {
        String type = part.path("type").asText();
        if (type.equals("BASE_TABLE")) {
            mentions.add(new Mention(part, join, select));
        } else if (part.isArray()) {
            part.forEach(element -> collect(element, null, null, mentions));
        } else {
            boolean joins = type.equals("JOIN");
            for (Map.Entry<String, JsonNode> field : part.properties()) {
                switch (field.getKey()) {
                    case "from_table" -> collect(field.getValue(), null, part, mentions);
                    case "left" -> collect(field.getValue(), null, joins ? select : null, mentions);
                    case "right" -> collect(field.getValue(), joins ? part : null, joins ? select : null, mentions);
                    default -> collect(field.getValue(), null, null, mentions);
                }
            }
        }
    }
}

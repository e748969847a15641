package io.streamhouse.e2e;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A successful answer to a statement. Values are text as the server spelt them; lists and objects are JSON. */
public record Reply(JsonNode json) {
    public List<String> columns() {
        return json.path("columns").findValuesAsText("name");
    }

    public List<List<@Nullable String>> rows() {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (JsonNode row : json.path("rows")) {
            List<@Nullable String> values = new ArrayList<>();
            row.forEach(value ->
                    values.add(value.isNull() ? null : value.isValueNode() ? value.asText() : value.toString()));
            rows.add(values);
        }
        return rows;
    }

    /** Every row's value in the named column. */
    public List<@Nullable String> column(String name) {
        int index = columns().indexOf(name);
        if (index < 0) {
            throw new AssertionError("No column " + name + " among " + columns());
        }
        List<@Nullable String> values = new ArrayList<>();
        rows().forEach(row -> values.add(row.get(index)));
        return values;
    }

    /** The first value of the only row. */
    public @Nullable String value() {
        List<List<@Nullable String>> rows = rows();
        if (rows.size() != 1) {
            throw new AssertionError("Expected one row but got " + rows);
        }
        return rows.get(0).get(0);
    }

    public long number() {
        return new BigDecimal(requireNonNull(value(), "the value is NULL")).longValueExact();
    }

    /** The hottest tier read, or empty. */
    public String tier() {
        return json.path("tier").asText("");
    }
}

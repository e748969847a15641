package io.streamhouse.sql.write;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.streamhouse.catalog.table.DataType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the JSON of entries without changing a digit of it. */
public final class JsonFields {
    /** Names are the users' and of any length, so none is kept for the next entry. */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonFields() {}

    public static JsonParser parser(String text) throws IOException {
        return FACTORY.createParser(text);
    }

    /** Takes the value at which the parser stands: what a string says, and anything else as it is written in the source. */
    public static String text(JsonParser json, String source) throws IOException {
        if (!json.currentToken().isStructStart()) {
            return json.getText();
        }
        int start = (int) json.currentTokenLocation().getCharOffset();
        json.skipChildren();
        return source.substring(start, (int) json.currentTokenLocation().getCharOffset() + 1);
    }

    /** The same for a column of that type: null for null, and the elements of an array if the column is a list. */
    static @Nullable Object value(JsonParser json, String source, DataType type) throws IOException {
        if (json.currentToken() == JsonToken.START_ARRAY && type instanceof DataType.ListOf list) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(value(json, source, list.element()));
            }
            return elements;
        }
        return json.currentToken() == JsonToken.VALUE_NULL ? null : text(json, source);
    }
}

package io.streamhouse.server.load;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.streamhouse.catalog.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns JSON values into cells, and cells into JSON. Numbers keep their digits. */
final class JsonCells {
    private static final int MAX_DEPTH = 100;

    /** Takes what hand-edited files and Python's encoder add to JSON, none of which leaves a doubt. */
    static final JsonFactory JSON = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Records.MAX_ROW_CHARACTERS)
                    .maxNestingDepth(MAX_DEPTH)
                    .build())
            .build();

    private JsonCells() {}

    /**
     * The value that starts at the parser's token.
     *
     * @param limit the offset in the text that the value must end before
     */
    static @Nullable Object read(JsonParser parser, long limit) throws IOException {
        if (parser.currentLocation().getCharOffset() > limit) {
            throw new JsonParseException(
                    parser, "the row has more than " + (Records.MAX_ROW_CHARACTERS >> 20) + " million characters");
        }
        return switch (parser.currentToken()) {
            case VALUE_NULL -> null;
            case VALUE_STRING -> {
                String text = parser.getText();
                if (text.codePoints().anyMatch(each -> Character.getType(each) == Character.SURROGATE)) {
                    throw new JsonParseException(parser, "a string has half of a surrogate pair");
                }
                yield text;
            }
            case START_ARRAY -> {
                List<@Nullable Object> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(read(parser, limit));
                }
                yield list(elements);
            }
            case START_OBJECT -> {
                StringJoiner members = new StringJoiner(",", "{", "}");
                while (parser.nextToken() == JsonToken.FIELD_NAME) {
                    String name = parser.currentName();
                    parser.nextToken();
                    members.add(member(name, read(parser, limit)));
                }
                yield new Records.Nested(members.toString(), null);
            }
            default -> new Records.Literal(parser.getText());
        };
    }

    /** The elements of text that is a JSON list, or null. */
    static @Nullable List<@Nullable Object> elements(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            return parser.nextToken() == JsonToken.START_ARRAY
                            && read(parser, Long.MAX_VALUE) instanceof Records.Nested list
                            && parser.nextToken() == null
                    ? list.elements()
                    : null;
        } catch (IOException notJson) {
            return null;
        }
    }

    static Records.Nested list(List<@Nullable Object> elements) {
        return new Records.Nested(
                elements.stream().map(JsonCells::json).collect(Collectors.joining(",", "[", "]")), elements);
    }

    static String member(String name, @Nullable Object cell) {
        return json(name) + ":" + json(cell);
    }

    private static String json(@Nullable Object cell) {
        if (cell == null) {
            return "null";
        }
        return cell instanceof String || cell instanceof byte[] ? Json.write(Records.text(cell)) : Records.text(cell);
    }
}

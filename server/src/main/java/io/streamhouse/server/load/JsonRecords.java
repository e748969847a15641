package io.streamhouse.server.load;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Objects, one after another or in a list. Each is a row, and each name that any of them has is a column. */
final class JsonRecords implements Records {
    private final TextFile.Open file;
    private final JsonParser parser;
    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> columns = new HashMap<>();
    private final @Nullable String member;
    private boolean inList;
    private long place;

    /** Reads the list in that member of the file's one object, if a member is given. */
    JsonRecords(TextFile text, @Nullable String member) throws IOException {
        this.file = text.open();
        this.parser = JsonCells.JSON.createParser(file.reader());
        this.member = member;
    }

    /** The member that has the rows, if the file is one object around one list of objects, as APIs answer. */
    static @Nullable String rowsMember(TextFile text) throws IOException {
        List<String> lists = new ArrayList<>();
        try (JsonParser parser = JsonCells.JSON.createParser(text.open().reader())) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            while (parser.nextToken() == JsonToken.FIELD_NAME && lists.size() < 2) {
                String name = parser.currentName();
                if (parser.nextToken() != JsonToken.START_ARRAY) {
                    parser.skipChildren();
                    continue;
                }
                if (parser.nextToken() == JsonToken.START_OBJECT) {
                    lists.add(name);
                }
                for (; parser.currentToken() != JsonToken.END_ARRAY; parser.nextToken()) {
                    parser.skipChildren();
                }
            }
            return lists.size() == 1 && parser.nextToken() == null ? lists.get(0) : null;
        } catch (JsonProcessingException reportedWhenTheRowsAreRead) {
            return null;
        }
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public @Nullable Object @Nullable [] next() throws IOException {
        try {
            return advance() ? row() : null;
        } catch (JsonProcessingException e) {
            String problem = e instanceof com.fasterxml.jackson.core.io.JsonEOFException
                    ? "the file ends inside a value"
                    : String.valueOf(e.getOriginalMessage())
                            .replaceFirst("(?s)(: was expecting|\\s*\\(for \\w+ starting|, from `|\\R).*", "");
            throw Refusals.invalid(
                    "Line " + parser.currentLocation().getLineNr() + ", character "
                            + parser.currentLocation().getColumnNr() + " cannot be read as JSON: " + problem,
                    "A file holds a list of objects, or one object on each line. If it is not JSON, add --format csv.");
        }
    }

    private boolean advance() throws IOException {
        if (member != null && place == 0) {
            parser.nextToken();
            while (!member.equals(parser.nextFieldName())) {
                parser.nextToken();
                parser.skipChildren();
            }
        }
        JsonToken token = parser.nextToken();
        while (token == (inList ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
            if (inList && member != null) {
                return false;
            }
            inList = !inList;
            token = parser.nextToken();
        }
        if (token != null && token != JsonToken.START_OBJECT) {
            throw new JsonParseException(parser, "a row must be an object");
        }
        place = parser.currentTokenLocation().getLineNr();
        return token != null;
    }

    private @Nullable Object[] row() throws IOException {
        long limit = parser.currentLocation().getCharOffset() + MAX_ROW_CHARACTERS;
        @Nullable Object[] row = new Object[names.size()];
        BitSet seen = new BitSet();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            int column = column(parser.currentName());
            if (seen.get(column)) {
                throw new JsonParseException(
                        parser, "the object has " + Refusals.show(parser.currentName()) + " twice");
            }
            seen.set(column);
            parser.nextToken();
            row = column < row.length ? row : Arrays.copyOf(row, column + 1);
            row[column] = JsonCells.read(parser, limit);
        }
        return row;
    }

    private int column(String name) {
        return columns.computeIfAbsent(name.strip().toLowerCase(Locale.ROOT), key -> {
            if (names.size() == MAX_COLUMNS) {
                throw Records.tooManyColumns("By line " + place + " the file");
            }
            names.add(name);
            return names.size() - 1;
        });
    }

    @Override
    public long place() {
        return place;
    }

    @Override
    public double fraction() {
        return file.fraction();
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}

package io.streamhouse.server.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads the JSON of {@code POST /v1/sql} one row at a time. */
final class ResponseReader {
    static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final JsonParser parser;

    private ResponseReader(JsonParser parser) {
        this.parser = parser;
    }

    /** Throws the server's error if the response holds one, and {@code IOException} if it is cut short or is not ours. */
    static Answer read(InputStream body, RowSink sink) throws IOException {
        try (JsonParser parser = JSON.createParser(body)) {
            return new ResponseReader(parser).read(sink);
        }
    }

    /** Reads one event of a subscription, and gives each row with the name of its list. Throws the error that it holds. */
    static void readEvent(String data, Consumer<List<RowSink.Heading>> columns, BiConsumer<String, List<Cell>> rows)
            throws IOException {
        try (JsonParser parser = JSON.createParser(data)) {
            ResponseReader reader = new ResponseReader(parser);
            parser.nextToken();
            reader.expect(JsonToken.START_OBJECT);
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String field = parser.currentName();
                parser.nextToken();
                switch (field) {
                    case "columns" -> columns.accept(reader.headings());
                    case "rows", "removed", "added" -> {
                        while (parser.nextToken() != JsonToken.END_ARRAY) {
                            rows.accept(field, reader.cells());
                        }
                    }
                    case "error" -> throw error(reader.object());
                    default -> parser.skipChildren();
                }
            }
        }
    }

    private Answer read(RowSink sink) throws IOException {
        List<RowSink.Heading> headings = new ArrayList<>();
        Map<String, String> notes = new HashMap<>();
        Map<String, String> settings = null;
        long rows = 0;
        parser.nextToken();
        expect(JsonToken.START_OBJECT);
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String field = parser.currentName();
            parser.nextToken();
            switch (field) {
                case "columns" -> headings.addAll(headings());
                case "rows" -> rows = rows(headings, sink);
                case "settings" -> settings = object();
                case "error" -> throw error(object());
                default -> put(notes, field);
            }
        }
        if (!headings.isEmpty()) {
            if (rows == 0) {
                sink.begin(headings);
            }
            sink.end();
        }
        return new Answer(headings.isEmpty() ? -1 : rows, notes.get("tier"), notes.get("as_of"), settings);
    }

    private long rows(List<RowSink.Heading> headings, RowSink sink) throws IOException {
        long count = 0;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            List<Cell> cells = cells();
            if (cells.size() != headings.size()) {
                throw new JsonParseException(parser, "a row does not fit the columns");
            }
            if (count++ == 0) {
                sink.begin(headings);
            }
            sink.row(cells);
        }
        return count;
    }

    private List<RowSink.Heading> headings() throws IOException {
        List<RowSink.Heading> headings = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            Map<String, String> column = object();
            headings.add(new RowSink.Heading(column.getOrDefault("name", ""), column.getOrDefault("type", "")));
        }
        return headings;
    }

    private List<Cell> cells() throws IOException {
        expect(JsonToken.START_ARRAY);
        List<Cell> cells = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            cells.add(cell());
        }
        return cells;
    }

    private Cell cell() throws IOException {
        return switch (parser.currentToken()) {
            case VALUE_NULL -> Cell.NULL;
            case VALUE_STRING -> Cell.of(parser.getText());
            case START_ARRAY, START_OBJECT -> new Cell(Cell.Kind.LITERAL, nested());
            default -> new Cell(Cell.Kind.LITERAL, parser.getText());
        };
    }

    private String nested() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator copy = JSON.createGenerator(text)) {
            do {
                if (parser.currentToken().isNumeric()) {
                    copy.writeNumber(parser.getText());
                } else {
                    copy.copyCurrentEvent(parser);
                }
            } while (!copy.getOutputContext().inRoot() && parser.nextToken() != null);
        }
        return text.toString();
    }

    private Map<String, String> object() throws IOException {
        expect(JsonToken.START_OBJECT);
        Map<String, String> fields = new LinkedHashMap<>();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String field = parser.currentName();
            parser.nextToken();
            put(fields, field);
        }
        return fields;
    }

    private void put(Map<String, String> fields, String field) throws IOException {
        Cell value = cell();
        if (value.kind() != Cell.Kind.NULL) {
            fields.put(field, value.text());
        }
    }

    private void expect(JsonToken token) throws IOException {
        if (parser.currentToken() != token) {
            throw new JsonParseException(parser, "expected " + token);
        }
    }

    private static StreamhouseException error(Map<String, String> error) {
        String name = error.getOrDefault("code", "");
        Optional<ErrorCode> code = Stream.of(ErrorCode.values())
                .filter(known -> known.name().equals(name))
                .findFirst();
        // A newer server may have a code that this client lacks.
        return new StreamhouseException(
                code.orElse(ErrorCode.QUERY_FAILED),
                error.getOrDefault("message", "The statement failed") + (code.isPresent() ? "" : " (" + name + ")"),
                error.getOrDefault("hint", ""));
    }
}

package io.streamhouse.server.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.LoadRoutes;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.sql.write.JsonFields;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;

/** {@code POST /v1/streams/NAME}, whose body is JSON objects: one, an array of them, or one after another. */
public final class StreamRoutes {
    private static final int MOST_BYTES = 16 << 20;
    private static final int MOST_ENTRIES = 100_000;

    /** A duplicate has the id of the first entry with its key. */
    record Receipt(List<StreamId> ids, long appended, long duplicates) {}

    private StreamRoutes() {}

    public static void add(HttpServer http, Streams streams) {
        http.route("POST", "/v1/streams/*", exchange -> {
            TableReference stream = LoadRoutes.table(exchange.rest());
            List<StreamLog.Appended> entries =
                    streams.append(Session.of(exchange.principal()), stream, objects(text(exchange.stream())));
            long duplicates =
                    entries.stream().filter(StreamLog.Appended::duplicate).count();
            exchange.send(new Receipt(
                    entries.stream().map(StreamLog.Appended::id).toList(), entries.size() - duplicates, duplicates));
        });
    }

    private static String text(InputStream body) throws IOException {
        byte[] bytes = body.readNBytes(MOST_BYTES + 1);
        if (bytes.length > MOST_BYTES) {
            throw tooLarge((MOST_BYTES >> 20) + " MiB");
        }
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw invalid("The request's body is not UTF-8");
        }
    }

    private static List<String> objects(String text) throws IOException {
        if (text.isBlank()) {
            throw invalid("The request has no body");
        }
        List<String> objects = new ArrayList<>();
        try (JsonParser json = JsonFields.parser(text)) {
            boolean inArray = false;
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
                    inArray = !inArray;
                } else if (token != JsonToken.START_OBJECT) {
                    throw invalid("Entry " + (objects.size() + 1) + " is not a JSON object");
                } else if (objects.size() == MOST_ENTRIES) {
                    throw tooLarge(MOST_ENTRIES + " entries");
                } else {
                    objects.add(JsonFields.text(json, text));
                }
            }
        } catch (JsonProcessingException e) {
            // Jackson's message quotes the body, which may hold a secret.
            throw invalid("The request's body is not well-formed JSON at entry " + (objects.size() + 1));
        }
        return objects;
    }

    private static StreamhouseException invalid(String message) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                message,
                "Nothing was written. Send one JSON object, an array of them, or one on each line.");
    }

    private static StreamhouseException tooLarge(String limit) {
        return new StreamhouseException(
                ErrorCode.REQUEST_TOO_LARGE,
                "The request has more than " + limit,
                "Nothing was written. Send less in each request.");
    }
}

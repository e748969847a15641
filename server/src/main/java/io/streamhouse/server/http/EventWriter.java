package io.streamhouse.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.Json;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.live.Subscription;
import io.streamhouse.sql.live.Update;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Streams a subscription as server-sent events. A failure before the first one still gets its own status. */
final class EventWriter {
    static final String CONTENT_TYPE = "text/event-stream";

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(10);

    private final Writer out;

    private EventWriter(Exchange exchange) {
        exchange.setHeader("Cache-Control", "no-store");
        // Otherwise nginx holds events back.
        exchange.setHeader("X-Accel-Buffering", "no");
        out = new BufferedWriter(new OutputStreamWriter(exchange.output(CONTENT_TYPE), UTF_8));
    }

    static boolean isAccepted(Exchange exchange) {
        String accept = exchange.header("Accept");
        return accept == null || List.of(CONTENT_TYPE, "text/*", "*/*").stream().anyMatch(accept::contains);
    }

    static void write(Exchange exchange, Answer answer, Subscription subscription) throws IOException {
        Update update = subscription.next(EventWriter::spell, KEEP_ALIVE);
        exchange.hangUpIfCancelled();
        EventWriter events = new EventWriter(exchange);
        try {
            while (true) {
                events.send(update);
                update = subscription.next(EventWriter::spell, KEEP_ALIVE);
            }
        } catch (RuntimeException e) {
            // Before the last byte, so that the client can use the query's id again.
            answer.close();
            events.problem("error", e);
            events.out.close();
        }
    }

    private void send(Update update) throws IOException {
        if (update instanceof Update.Whole whole) {
            out.write("event: result\ndata: {\"columns\":" + Json.write(whole.columns()) + ",");
            rows("rows", whole.rows());
            end(whole.asOf());
        } else if (update instanceof Update.Difference difference) {
            out.write("event: change\ndata: {");
            rows("removed", difference.removed());
            rows("added", difference.added());
            end(difference.asOf());
        } else if (update instanceof Update.Stalled stalled) {
            problem("stalled", stalled.cause());
        } else {
            out.write(": keep-alive\n\n");
        }
        out.flush();
    }

    private void problem(String event, RuntimeException failure) throws IOException {
        out.write("event: " + event + "\ndata: " + Json.write(Map.of("error", ErrorResponses.Problem.of(failure)))
                + "\n\n");
    }

    private void rows(String name, List<String> rows) throws IOException {
        out.write('"' + name + "\":[");
        for (int index = 0; index < rows.size(); index++) {
            out.write(index == 0 ? "" : ",");
            out.write(rows.get(index));
        }
        out.write("],");
    }

    private void end(@Nullable Instant asOf) throws IOException {
        out.write("\"as_of\":" + (asOf == null ? "null" : '"' + JsonValues.asOf(asOf) + '"') + "}\n\n");
    }

    private static String spell(@Nullable Object[] row) {
        return JsonValues.text(Arrays.asList(row));
    }
}

package io.streamhouse.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.Settings;
import io.streamhouse.sql.syntax.Setting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.eclipse.jetty.io.EofException;
import org.jspecify.annotations.Nullable;

/** Streams an answer as JSON. The start is held back, so that a failure there still gets its own status. */
final class ResultWriter {
    private static final int HELD_BACK_BYTES = 256 << 10;
    private static final int PIECE_BYTES = 32 << 10;

    private final Exchange exchange;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private final JsonGenerator json;
    private boolean begun;

    ResultWriter(Exchange exchange) throws IOException {
        this.exchange = exchange;
        this.json = Json.MAPPER.createGenerator(pending);
    }

    void write(Answer answer) throws IOException {
        Result result = answer.result();
        exchange.setHeader("Content-Type", Exchange.JSON);
        json.writeStartObject();
        json.writeObjectField("columns", result.columns());
        json.writeArrayFieldStart("rows");
        for (@Nullable Object[] row = next(result); row != null; row = next(result)) {
            JsonValues.write(json, Arrays.asList(row));
            if (pending.size() >= (begun ? PIECE_BYTES : HELD_BACK_BYTES)) {
                send(false);
            }
        }
        json.writeEndArray();
        Tier tier = result.tier();
        json.writeStringField("tier", tier == null ? null : tier.sql());
        json.writeStringField("as_of", JsonValues.asOf(result.asOf()));
        Session changed = answer.changedSession();
        if (changed != null) {
            Map<String, String> settings = new LinkedHashMap<>(Settings.of(changed));
            if (!changed.principal().equals(exchange.principal())) {
                settings.put(Setting.WORKSPACE.sql(), changed.principal().workspace());
            }
            json.writeObjectField("settings", settings);
        }
        json.writeEndObject();
        // Before the last byte, so that a client that has the whole answer can use the query's id again.
        answer.close();
        send(true);
    }

    private @Nullable Object @Nullable [] next(Result result) throws IOException {
        try {
            return result.next();
        } catch (RuntimeException e) {
            if (!begun) {
                throw e;
            }
            json.writeEndArray();
            json.writeObjectField("error", ErrorResponses.Problem.of(e));
            json.writeEndObject();
            send(false);
            // Without its last chunk the response is broken for every client, even one that ignores the member.
            throw new EofException(e);
        }
    }

    private void send(boolean last) throws IOException {
        json.flush();
        begun = true;
        exchange.write(ByteBuffer.wrap(pending.toByteArray()), last);
        pending.reset();
    }
}

package io.streamhouse.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Export;
import io.streamhouse.sql.Settings;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.live.Subscription;
import io.streamhouse.sql.syntax.Language;
import io.streamhouse.sql.syntax.Setting;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;

/** {@code POST /v1/sql} or {@code /v1/kql}, and {@code POST /v1/export}, which answers the same request with a Parquet file. */
final class SqlRoute implements Route {
    private static final String QUERY_ID = "X-Query-Id";

    private static final int PIECE_BYTES = 256 << 10;

    private final SqlService sql;
    private final Language language;

    SqlRoute(SqlService sql, Language language) {
        this.language = language;
        this.sql = sql;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        JsonNode body = body(exchange);
        Session session = session(exchange.principal(), body.path("settings"));
        String script = language.statement(body.path("query").asText());
        try (Answer answer = sql.execute(
                session,
                script,
                exchange.header(QUERY_ID),
                exchange.whenClientLeaves(),
                EventWriter.isAccepted(exchange))) {
            exchange.setHeader(QUERY_ID, answer.id());
            Subscription subscription = answer.subscription();
            if (subscription == null) {
                new ResultWriter(exchange).write(answer);
            } else {
                EventWriter.write(exchange, answer, subscription);
            }
        }
    }

    void export(Exchange exchange) throws IOException {
        JsonNode body = body(exchange);
        Session session = session(exchange.principal(), body.path("settings"));
        try (Export export = sql.export(
                        session, body.path("query").asText(), exchange.header(QUERY_ID), exchange.whenClientLeaves());
                FileChannel file = FileChannel.open(export.file())) {
            exchange.setHeader("Content-Type", "application/vnd.apache.parquet");
            exchange.setHeader("Content-Length", Long.toString(file.size()));
            exchange.setHeader("X-Rows", Long.toString(export.rows()));
            ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
            while (file.read(piece.clear()) > 0) {
                exchange.write(piece.flip(), file.position() == file.size());
            }
        }
    }

    private static JsonNode body(Exchange exchange) throws IOException {
        JsonNode body = exchange.read(JsonNode.class);
        if (!body.path("query").isTextual()) {
            throw invalid("The request has no \"query\" string");
        }
        if (body.size() > (body.has("settings") ? 2 : 1)) {
            throw invalid("The request has a member other than \"query\" and \"settings\"");
        }
        return body;
    }

    private static Session session(Principal principal, JsonNode settings) {
        if (!settings.isObject() && !settings.isMissingNode() && !settings.isNull()) {
            throw invalid("\"settings\" is not an object");
        }
        Session session = Session.of(principal);
        for (Map.Entry<String, JsonNode> member : settings.properties()) {
            Setting setting = Setting.named(member.getKey());
            if (!member.getValue().isTextual() && !member.getValue().isNull()) {
                throw invalid("The setting " + setting.sql() + " is not a string");
            }
            session = Settings.with(session, setting, member.getValue().textValue());
        }
        return session;
    }

    private static StreamhouseException invalid(String message) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                message,
                "Send {\"query\": \"SELECT 1\", \"settings\": {\"schema\": \"shop\"}}. The settings are optional.");
    }
}

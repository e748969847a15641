package io.streamhouse.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every error as JSON, including those that Jetty raises before a route is found. */
final class ErrorResponses implements Request.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorResponses.class);

    /** The {@code error} member of a response. */
    record Problem(ErrorCode code, String message, String hint) {
        static Problem of(RuntimeException failure) {
            if (failure instanceof StreamhouseException known) {
                return new Problem(known.code(), known.getMessage().replaceAll("\\s*\\R\\s*", " "), known.hint());
            }
            LOG.error("A request failed", failure);
            return internal();
        }

        static Problem internal() {
            return new Problem(ErrorCode.INTERNAL_ERROR, "The server failed", "The server's log has the cause.");
        }
    }

    static void send(Response response, int status, Problem problem, Callback callback) {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, Exchange.JSON);
        if (problem.code() == ErrorCode.UNAUTHENTICATED) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        }
        response.write(
                true, ByteBuffer.wrap(Json.write(Map.of("error", problem)).getBytes(UTF_8)), callback);
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        Problem problem = status == HttpStatus.INTERNAL_SERVER_ERROR_500
                ? Problem.internal()
                : new Problem(
                        ErrorCode.INVALID_REQUEST,
                        "The HTTP request was refused: " + HttpStatus.getMessage(status),
                        "Check the request's path and headers.");
        send(response, status, problem, callback);
        return true;
    }
}

package io.streamhouse.server.postgres;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.nio.BufferUnderflowException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A failure as the protocol reports it: with a SQLSTATE. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(Refusal.class);
    private static final String PROTOCOL_VIOLATION = "08P01";
    private static final String STALE_PLAN = "cached plan must not change result type";

    private final String state;
    private final String hint;
    private final @Nullable ErrorCode code;

    Refusal(String state, String message, String hint) {
        this(state, message, hint, null);
    }

    private Refusal(String state, String message, String hint, @Nullable ErrorCode code) {
        super(message);
        this.state = state;
        this.hint = hint;
        this.code = code;
    }

    static Refusal of(RuntimeException failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof StreamhouseException known) {
            return new Refusal(state(known.code()), known.getMessage(), known.hint(), known.code());
        }
        if (failure instanceof BufferUnderflowException) {
            return malformed("A message is shorter than its contents");
        }
        LOG.error("A statement failed unexpectedly", failure);
        return new Refusal("XX000", "The server failed", "The server's log has the cause.", ErrorCode.INTERNAL_ERROR);
    }

    /** One that ends the connection. */
    static Refusal malformed(String message) {
        return new Refusal(PROTOCOL_VIOLATION, message, "This port speaks version 3.0 of the Postgres protocol.");
    }

    static Refusal unsupported(String what, String hint) {
        return new Refusal("0A000", what + " is not supported", hint);
    }

    /** In the words by which drivers know to prepare the statement again. */
    static Refusal stalePlan() {
        return new Refusal(
                "0A000",
                STALE_PLAN,
                "Prepare the statement again, and cast any parameter that decides a column's type.");
    }

    boolean endsConnection() {
        return state.equals(PROTOCOL_VIOLATION);
    }

    /** The fields of an ErrorResponse, by their letters. */
    Map<Character, String> fields(String severity) {
        Map<Character, String> fields = new LinkedHashMap<>();
        fields.put('S', severity);
        fields.put('V', severity);
        fields.put('C', state);
        fields.put('M', String.valueOf(getMessage()));
        if (code != null) {
            fields.put('D', code.name());
        }
        if (!hint.isEmpty()) {
            fields.put('H', hint);
        }
        if (STALE_PLAN.equals(getMessage())) {
            fields.put('R', "RevalidateCachedQuery");
        }
        return fields;
    }

    private static String state(ErrorCode code) {
        return switch (code) {
            case SYNTAX_ERROR -> "42601";
            case INVALID_OPTION, INVALID_REQUEST, TIME_NOT_KEPT -> "22023";
            case NOT_SUPPORTED -> "0A000";
            case QUERY_FAILED, INVALID_VALUE, INVALID_FILE, AMBIGUOUS_FILE -> "22000";
            case COLUMN_NOT_FOUND -> "42703";
            case AMBIGUOUS_NAME -> "42702";
            case QUERY_TIMEOUT, QUERY_CANCELLED -> "57014";
            case MEMORY_LIMIT_EXCEEDED -> "53200";
            case TOO_MANY_QUERIES -> "53000";
            case UNAUTHENTICATED -> "28P01";
            case PERMISSION_DENIED, EGRESS_REFUSED, TABLE_READ_ONLY -> "42501";
            case NOT_FOUND, SOURCE_NOT_FOUND -> "42704";
            case SCHEMA_NOT_FOUND -> "3F000";
            case TABLE_NOT_FOUND -> "42P01";
            case ALREADY_EXISTS -> "42710";
            case HAS_DEPENDENTS -> "2BP01";
            case DUPLICATE_KEY -> "23505";
            case REQUEST_TOO_LARGE -> "54000";
            case INTERNAL_ERROR -> "XX000";
            // Not class 08, which would make a pool throw this connection away.
            case OUTCOME_UNKNOWN -> "40003";
            case SOURCE_UNREACHABLE, SOURCE_AUTHENTICATION_FAILED, SOURCE_FAILING, UNAVAILABLE -> "58000";
            default -> "55000";
        };
    }
}

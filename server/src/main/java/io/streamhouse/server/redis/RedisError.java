package io.streamhouse.server.redis;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An error reply. A command throws it before it has changed anything. */
final class RedisError extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(RedisError.class);

    /** Clients tell errors apart by the code, and some by the words, so both are those of Redis where it has the error. */
    RedisError(String code, String message) {
        super(code + " " + message, null, false, false);
    }

    RedisError(String message) {
        this("ERR", message);
    }

    static RedisError of(RuntimeException failure) {
        if (failure instanceof RedisError error) {
            return error;
        }
        if (failure instanceof StreamhouseException known) {
            return new RedisError(
                    known.code() == ErrorCode.PERMISSION_DENIED ? "NOPERM" : "ERR",
                    Arguments.bytesOf(known.code() + ": " + StreamhouseException.describe(known)));
        }
        LOG.error("A Redis command failed", failure);
        return new RedisError("The server failed. Its log has the cause.");
    }

    static RedisError syntax() {
        return new RedisError("syntax error");
    }

    static RedisError arity(String command) {
        return new RedisError("wrong number of arguments for '" + command + "' command");
    }
}

package io.streamhouse.catalog.client;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.stream.Stream;

/** An error as the server sends it. */
public record Refusal(String code, String message, String hint) {
    public static Refusal of(StreamhouseException failure) {
        return new Refusal(failure.code().name(), String.valueOf(failure.getMessage()), failure.hint());
    }

    /** A newer server may send a code that this client does not know. */
    public StreamhouseException exception() {
        ErrorCode known = Stream.of(ErrorCode.values())
                .filter(each -> each.name().equals(code))
                .findFirst()
                .orElse(ErrorCode.INTERNAL_ERROR);
        return new StreamhouseException(known, message, hint);
    }
}

package io.streamhouse.server.fuzz;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** A parser or a decoder. */
public interface Target {
    /** Valid inputs, for the fuzzer to start from. */
    List<byte[]> seeds() throws IOException;

    /** Returns on a result and on a clear error. Whatever else is thrown is a finding. */
    void run(byte[] input) throws IOException;

    static void requireClear(StreamhouseException refusal) {
        if (refusal.code() == ErrorCode.INTERNAL_ERROR) {
            throw refusal;
        }
    }

    /** A byte for each character. */
    static List<byte[]> bytes(String... texts) {
        return Stream.of(texts)
                .map(text -> text.getBytes(StandardCharsets.ISO_8859_1))
                .toList();
    }
}

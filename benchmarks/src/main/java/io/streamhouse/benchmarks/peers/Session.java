package io.streamhouse.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One client's connection to a system. Values are text. */
interface Session extends AutoCloseable {
    List<List<@Nullable String>> rows(String query);

    default long number(String query) {
        return Long.parseLong(requireNonNull(rows(query).get(0).get(0)));
    }

    @Override
    default void close() {}
}

package io.streamhouse.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The page of a listing that a request asks for. A token is the last name given, so names may come and go between pages. */
record Paging(@Nullable String after, int size) {
    private static final int DEFAULT_SIZE = 1_000;

    record Page(List<String> names, @Nullable String next) {}

    /** Without a token, even an empty one, the specification wants everything at once. */
    static Paging parse(@Nullable String token, @Nullable String size) {
        if (token == null) {
            return new Paging(null, Integer.MAX_VALUE);
        }
        try {
            int count = size == null ? DEFAULT_SIZE : Integer.parseInt(size);
            if (count > 0) {
                return new Paging(
                        token.isEmpty()
                                ? null
                                : new String(Base64.getUrlDecoder().decode(token), UTF_8),
                        count);
            }
            throw invalid();
        } catch (IllegalArgumentException e) {
            throw invalid();
        }
    }

    Page of(Stream<String> all) {
        List<String> rest = all.filter(name -> after == null || name.compareTo(after) > 0)
                .distinct()
                .sorted()
                .toList();
        return rest.size() <= size
                ? new Page(rest, null)
                : new Page(
                        rest.subList(0, size),
                        Base64.getUrlEncoder()
                                .withoutPadding()
                                .encodeToString(rest.get(size - 1).getBytes(UTF_8)));
    }

    private static StreamhouseException invalid() {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "The pageToken or the pageSize is not valid",
                "Send the last page's next-page-token, and a size above 0.");
    }
}

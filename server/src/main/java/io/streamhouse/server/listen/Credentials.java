package io.streamhouse.server.listen;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the value of an {@code Authorization} header. */
public final class Credentials {
    /** How long a client of the HTTP, Flight or Redis port has to show a valid token. */
    public static final Duration DEADLINE = Duration.ofMinutes(1);

    public record Basic(String user, String password) {
        @Override
        public String toString() {
            return user;
        }
    }

    private Credentials() {}

    public static Optional<String> bearer(@Nullable String header) {
        return after("Bearer ", header);
    }

    /** Empty also if it is malformed. */
    public static Optional<Basic> basic(@Nullable String header) {
        try {
            return after("Basic ", header)
                    .map(base64 -> new String(Base64.getDecoder().decode(base64), UTF_8))
                    .map(pair -> pair.split(":", 2))
                    .filter(parts -> parts.length == 2)
                    .map(parts -> new Basic(parts[0], parts[1]));
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }

    private static Optional<String> after(String scheme, @Nullable String header) {
        return header != null && header.regionMatches(true, 0, scheme, 0, scheme.length())
                ? Optional.of(header.substring(scheme.length()).strip())
                : Optional.empty();
    }
}

package io.streamhouse.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;

/** Says which principal a token stands for. */
final class Tokens {
    static final Principal ADMIN = new Principal("admin", "default");
    /** Streamhouse's own jobs, whose token lasts as long as the process. They are in no workspace. */
    static final Principal JOBS = new Principal("jobs", "");

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int TOKEN_BYTES = 24;

    private final String admin;
    private final String jobs = generate();
    private volatile Function<String, Optional<Principal>> others = token -> Optional.empty();

    Tokens(String admin) {
        if (!admin.matches("[!-~]{8,512}")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The admin token must be 8 to 512 ASCII characters without spaces",
                    "Correct STREAMHOUSE_ADMIN_TOKEN, or unset it to have one made.");
        }
        this.admin = admin;
    }

    static String generate() {
        byte[] bytes = new byte[TOKEN_BYTES];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    String admin() {
        return admin;
    }

    String jobs() {
        return jobs;
    }

    Optional<Principal> principal(String token) {
        byte[] given = token.getBytes(UTF_8);
        if (MessageDigest.isEqual(given, admin.getBytes(UTF_8))) {
            return Optional.of(ADMIN);
        }
        return MessageDigest.isEqual(given, jobs.getBytes(UTF_8)) ? Optional.of(JOBS) : others.apply(token);
    }

    /** Also accepts the tokens that this knows. */
    void accept(Function<String, Optional<Principal>> more) {
        others = more;
    }
}

package io.streamhouse.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.access.Accounts;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.function.Function;

/** Says which principal a token stands for. */
final class Tokens {
    static final Principal ADMIN = new Principal("admin", "default");
    /** Streamhouse's own jobs, whose token lasts as long as the process. They are in no workspace. */
    static final Principal JOBS = new Principal("jobs", "");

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
        return Accounts.newToken();
    }

    String admin() {
        return admin;
    }

    String jobs() {
        return jobs;
    }

    /** {@code TOKEN@name} stands for the same in that workspace, for clients that have no other way to name one. */
    Optional<Principal> principal(String token) {
        int at = token.lastIndexOf('@');
        return exact(token)
                .or(() -> at < 0 || at == token.length() - 1
                        ? Optional.empty()
                        : exact(token.substring(0, at))
                                .filter(found -> !found.equals(JOBS))
                                .map(found -> found.in(token.substring(at + 1))));
    }

    private Optional<Principal> exact(String token) {
        byte[] given = token.getBytes(UTF_8);
        if (MessageDigest.isEqual(given, admin.getBytes(UTF_8))) {
            return Optional.of(ADMIN);
        }
        return MessageDigest.isEqual(given, jobs.getBytes(UTF_8)) ? Optional.of(JOBS) : others.apply(token);
    }

    /** Also accepts the tokens that this knows. */
    void accept(Function<String, Optional<Principal>> more) {
        Function<String, Optional<Principal>> earlier = others;
        others = token -> earlier.apply(token).or(() -> more.apply(token));
    }
}

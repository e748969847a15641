package io.streamhouse.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.access.Accounts;
import io.streamhouse.catalog.service.store.Seal;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Says which principal a token stands for. */
final class Tokens {
    static final Principal ADMIN = new Principal("admin", "default");
    /** Streamhouse's own jobs, which are in no workspace. */
    static final Principal JOBS = new Principal("jobs", "");

    private final String admin;
    private final String jobs;
    private final String objectSecret;
    private volatile Function<String, Optional<Principal>> others = token -> Optional.empty();

    private Tokens(String admin, String jobs, String objectSecret) {
        if (!admin.matches("[!-~]{8,512}")) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The admin token must be 8 to 512 ASCII characters without spaces",
                    "Correct STREAMHOUSE_ADMIN_TOKEN, or unset it to have one made.");
        }
        this.admin = admin;
        this.jobs = jobs;
        this.objectSecret = objectSecret;
    }

    /**
     * Servers that share a key come to the same tokens, so jobs go on with the next leader. Otherwise those of jobs last as long as the process.
     */
    static Tokens of(@Nullable String givenAdmin, DataHome home, @Nullable Seal shared) throws IOException {
        UnaryOperator<String> secret =
                purpose -> shared == null ? generate() : HexFormat.of().formatHex(shared.derive(purpose));
        String admin = Objects.requireNonNullElse(givenAdmin, "").strip();
        if (admin.isEmpty()) {
            admin = shared == null ? home.adminToken() : home.keepAdminToken(secret.apply("admin token"));
        }
        return new Tokens(admin, secret.apply("jobs token"), secret.apply("object tokens"));
    }

    /** What the tokens of objects' jobs are signed with. */
    String objectSecret() {
        return objectSecret;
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

package io.streamhouse.server.console;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.access.Accounts;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Codes that stand for a token once and briefly, so that no token is left in a terminal or in a browser's history. */
final class SignInCodes {
    static final Duration LIFETIME = Duration.ofMinutes(10);
    static final int MOST_PER_USER = 10;

    private record Issued(String user, String token, Instant expires) {}

    private final InstantSource clock;

    /** The oldest first. */
    private final Map<String, Issued> codes = new LinkedHashMap<>();

    SignInCodes(InstantSource clock) {
        this.clock = clock;
    }

    synchronized String issue(String user, String token) {
        forgetExpired();
        List<String> own = codes.entrySet().stream()
                .filter(each -> each.getValue().user().equals(user))
                .map(Map.Entry::getKey)
                .toList();
        if (own.size() >= MOST_PER_USER) {
            codes.remove(own.get(0));
        }
        String code = Accounts.newToken();
        codes.put(code, new Issued(user, token, clock.instant().plus(LIFETIME)));
        return code;
    }

    /** The token that asked for the code. */
    synchronized String redeem(String code) {
        forgetExpired();
        Issued issued = codes.remove(code);
        if (issued == null) {
            throw new StreamhouseException(
                    ErrorCode.UNAUTHENTICATED,
                    "This sign-in link has been used, or has expired",
                    "Run streamhouse console for a new one, or enter a token.");
        }
        return issued.token();
    }

    private void forgetExpired() {
        codes.values().removeIf(issued -> !issued.expires().isAfter(clock.instant()));
    }
}

package io.streamhouse.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SignInCodesTest {
    private Instant now = Instant.EPOCH;
    private final SignInCodes codes = new SignInCodes(() -> now);

    @Test
    void aCodeWorksOnceAndUntilItExpires() {
        String used = codes.issue("ann", "hers");
        String late = codes.issue("ann", "hers");
        now = now.plus(SignInCodes.LIFETIME).minusSeconds(1);
        assertThat(codes.redeem(used)).isEqualTo("hers");
        assertRefused(used);
        now = now.plusSeconds(1);
        assertRefused(late);
        assertRefused("");
    }

    @Test
    void aUserPushesOutOnlyHerOwnCodes() {
        String his = codes.issue("bob", "his");
        List<String> hers = Stream.generate(() -> codes.issue("ann", "hers"))
                .limit(SignInCodes.MOST_PER_USER + 1)
                .toList();
        assertRefused(hers.get(0));
        assertThat(codes.redeem(hers.get(1))).isEqualTo("hers");
        assertThat(codes.redeem(his)).isEqualTo("his");
    }

    private void assertRefused(String code) {
        assertThatThrownBy(() -> codes.redeem(code)).hasMessageContaining("has been used, or has expired");
    }
}

package io.streamhouse.connectors.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import org.junit.jupiter.api.Test;

class ChecklistTest {
    private static void checks(Checklist checks) {
        checks.begin("connect");
        checks.require("level", false, "too low", "Raise it.");
        checks.require("slot", true, "none", "Free one.");
        checks.warn("table", "no key");
        checks.begin("replicate");
        throw new StreamhouseException(ErrorCode.SOURCE_UNREACHABLE, "refused", "Open the port.");
    }

    @Test
    void aRecordGoesOnUntilACheckThrows() {
        assertThat(Checklist.record(ChecklistTest::checks))
                .extracting(item -> item.name() + " " + item.state() + " " + item.hint())
                .containsExactly(
                        "connect PASSED null",
                        "level FAILED Raise it.",
                        "slot PASSED null",
                        "table WARNING null",
                        "replicate FAILED Open the port.");
    }

    @Test
    void aStrictListStopsAtTheFirstFailure() {
        assertThatThrownBy(() -> checks(Checklist.strict())).hasMessage("too low");
    }
}

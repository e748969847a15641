package io.streamhouse.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswersTest {
    private static List<List<String>> row(String... values) {
        return List.of(Arrays.asList(values));
    }

    @ParameterizedTest
    @CsvSource({"1.50,1.5", "1.0E7,10000000", "25.522005853257337,25.52200585325734", "text,text", ","})
    void takesOtherSpellings(String one, String other) {
        assertThatCode(() -> Answers.requireSame("It", row(one), row(other))).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "90000000000000001,90000000000000000",
        "9000000000000.01,9000000000000.02",
        "25.5220058,25.5220059",
        "text,Text",
        "0,"
    })
    void refusesOtherValues(String one, String other) {
        assertThatThrownBy(() -> Answers.requireSame("It", row(one), row(other)))
                .isInstanceOf(AssertionError.class);
    }

    @Test
    void refusesOtherShapes() {
        assertThatThrownBy(() -> Answers.requireSame("It", List.of(), row("1"))).hasMessage("It gave 0 rows, not 1");
        assertThatThrownBy(() -> Answers.requireSame("It", row("1"), row("1", "2")))
                .hasMessage("It gave [1], not [1, 2]");
    }
}

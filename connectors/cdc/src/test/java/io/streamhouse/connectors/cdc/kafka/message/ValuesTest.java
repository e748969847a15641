package io.streamhouse.connectors.cdc.kafka.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
    private static Object fit(String declared, String json) {
        FieldType type = Declarations.columns("c " + declared).get("c");
        return Values.fit(type.encoding().read(JsonText.parse(json)), type.column());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BIGINT | 1.0e3 | 1000
            BIGINT | "-9223372036854775808" | -9223372036854775808
            DOUBLE | -0.0 | -0.0
            DOUBLE | 0.10000000000000001 | 0.1
            DOUBLE | "-Infinity" | -Infinity
            REAL | 0.1 | 0.1
            DECIMAL(2,2) | 0 | 0.00
            decimal(5, 2) | "1.500" | 1.50
            DECIMAL(5,2) BASE64 | "/w==" | -0.01
            VARCHAR | {"a": [1E3, -0, null, "\\n"]} | {"a":[1E3,-0,null,"\\n"]}
            DATE | "1969-12-31" | -1
            DATE[] DAYS | [1, null] | [1, null]
            TIME MILLIS | 1 | 1000
            TIMESTAMP | "1970-01-01 00:00:00.000001" | 1
            TIMESTAMPTZ | "1970-01-01T01:00:00+01:00" | 0
            TIMESTAMPTZ | "-infinity" | -9223372036854775807
            TIMESTAMP MICROS | 9223372036825200000 | 9223372036854775807
            TIMESTAMP NANOS | -1000 | -1
            """)
    void aValueThatFitsArrivesExactly(String declared, String json, String expected) {
        assertThat(fit(declared, json)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BIGINT | 1.5
            BIGINT | 9223372036854775808
            BIGINT | "007"
            BIGINT | 1e999999999
            BIGINT | 1e99999999999
            SMALLINT | 32768
            INTEGER | true
            BOOLEAN | 1
            DOUBLE | 9007199254740993
            DOUBLE | 1e309
            DOUBLE | 1e-330
            REAL | 0.123456789012
            DECIMAL(5,2) | 1.234
            DECIMAL(5,2) | 1000
            DECIMAL(5,2) | "BNI="
            UUID | "1-2-3-4-5"
            BLOB | "?"
            DATE | 20240101
            DATE | "2023-02-30"
            TIME MICROS | 86400000000
            TIMESTAMP | 1700000000
            TIMESTAMP | "2020-01-01T00:00:00.000000001"
            TIMESTAMP SECONDS | 9223372036854775807
            BIGINT[] | 1
            VARCHAR | "\\ud800"
            VARCHAR | {"a":1,"a":2}
            VARCHAR | 1 2
            """)
    void aValueThatWouldChangeIsRefused(String declared, String json) {
        assertThatThrownBy(() -> fit(declared, json)).isInstanceOf(UnfitException.class);
    }

    @Property(seed = "1")
    void everyDoubleSurvivesInItsShortestAndItsSeventeenDigitSpelling(@ForAll long bits) {
        double value = Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L);
        if (Double.isFinite(value) && value != 0) {
            assertThat(fit("DOUBLE", Double.toString(value))).isEqualTo(value);
            assertThat(fit(
                            "DOUBLE",
                            new BigDecimal(value).round(new MathContext(17)).toString()))
                    .isEqualTo(value);
        }
    }

    @Property(seed = "1")
    void theTypeInferredForANumberKeepsItsValue(@ForAll BigInteger unscaled, @ForAll byte scale) {
        BigDecimal number = new BigDecimal(unscaled.pow(1 + (scale & 3)), scale % 5);
        Field field = new Field("n", JsonText.parse(number.toString()), null);
        DataType type = Inference.of(field);
        Object stored = Values.fit(field.json(), type);
        if (type == Primitive.DOUBLE) {
            assertThat(new BigDecimal((Double) stored).subtract(number).abs())
                    .isLessThan(number.stripTrailingZeros().ulp());
        } else {
            assertThat(new BigDecimal(stored.toString())).isEqualByComparingTo(number);
        }
    }
}

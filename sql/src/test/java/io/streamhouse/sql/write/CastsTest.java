package io.streamhouse.sql.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.syntax.Expression;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CastsTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            2.0 => INTEGER => 2
            2.5 => INTEGER => refused
            32768 => SMALLINT => refused
            -9223372036854775808 => BIGINT => -9223372036854775808
            9223372036854775808 => BIGINT => refused
            1e9999 => BIGINT => refused
            ' 12 ' => INTEGER => 12
            '12x' => INTEGER => refused
            '' => INTEGER => refused
            TRUE => INTEGER => refused
            1.5 => DECIMAL(4,2) => 1.50
            1.005 => DECIMAL(4,2) => refused
            100 => DECIMAL(4,2) => refused
            0.1 => REAL => 0.1
            0.123456789 => REAL => refused
            16777217 => REAL => refused
            1e39 => REAL => refused
            0.10000000000000001 => DOUBLE => 0.1
            9007199254740993 => DOUBLE => refused
            1e-400 => DOUBLE => refused
            'NaN' => DOUBLE => NaN
            '0x10' => DOUBLE => refused
            1.50 => VARCHAR => 1.50
            2 => BOOLEAN => refused
            'False' => BOOLEAN => false
            '1-2-3-4-5' => UUID => refused
            '1970-01-02' => DATE => 1
            '1970-01-02 00:00:00' => DATE => 1
            '1970-01-02 10:00:00' => DATE => refused
            '2031-02-30' => DATE => refused
            '01/02/2031' => DATE => refused
            '00:00:01.5' => TIME => 1500000
            '24:00:01' => TIME => refused
            '10:00:00+02' => TIME => refused
            '1970-01-01T02:00:00+02:00' => TIMESTAMP => 0
            '1970-01-01 00:00:00.000001000Z' => TIMESTAMPTZ => 1
            '1970-01-01 00:00:00.0000001' => TIMESTAMP => refused
            '1970-01-01 00:00:60' => TIMESTAMP => refused
            '9999999-01-01' => TIMESTAMP => refused
            0 => TIMESTAMP => refused
            '[1]' => INTEGER[] => refused
            """)
    void takesALiteralOnlyIfItStaysTheSame(String literal, String type, String stored) {
        assertThat(Casts.exactly(Expression.of(literal).literal(), DataType.parse(type))
                        .map(String::valueOf)
                        .orElse("refused"))
                .isEqualTo(stored);
    }

    @Test
    void refusesWhatOnlyLooksLikeAValue() {
        assertThat(Casts.exactly(String.valueOf((char) 0xD800), Primitive.VARCHAR))
                .isEmpty();
        assertThat(Casts.exactly(Double.NaN, Primitive.BIGINT)).isEmpty();
        assertThat(Casts.exactly(0.1 + 0.2, Primitive.REAL)).isEmpty();
        assertThat(Casts.exactly(List.of(1, 1.5), new DataType.ListOf(Primitive.INTEGER)))
                .isEmpty();
    }

    @Property(tries = 300, seed = "1")
    void takesBackEveryNumberThatWasPrinted(@ForAll long bits) {
        double wide = Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L);
        float narrow = Float.intBitsToFloat((int) (bits * 0x9E3779B9));
        assertThat(Casts.exactly(Double.toString(wide), Primitive.DOUBLE)).contains(wide);
        assertThat(Casts.exactly(Float.toString(narrow), Primitive.REAL)).contains(narrow);
        assertThat(Casts.exactly((double) narrow, Primitive.REAL)).contains(narrow);
    }
}

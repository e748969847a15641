package io.streamhouse.connectors.cdc.kafka.message;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** How a value that JSON has no type for is spelt in a message. */
interface Encoding {
    Encoding PLAIN = json -> json;
    Encoding BYTES = Values::base64;

    /** Debezium's struct of a scale and the unscaled value. */
    Encoding VARIABLE_DECIMAL = json -> {
        if (json instanceof Map<?, ?> struct && struct.get("scale") instanceof Numeral scale) {
            return unscaled(Values.base64(struct.get("value")), scale.whole());
        }
        throw new UnfitException("it has no scale");
    };

    Encoding DAYS = ofCount(LocalDate::ofEpochDay);

    /** What the value means, in a form that {@link Values#fit} takes. */
    Object read(Object json);

    /** Base64 of the unscaled value in two's complement. A JSON number stands for itself. */
    static Encoding decimal(int scale) {
        return json -> json instanceof Numeral ? json : unscaled(Values.base64(json), scale);
    }

    /** A count since midnight. MySQL's may lie outside a day, and is then a duration, which only text holds. */
    static Encoding time(ChronoUnit unit) {
        return ofCount(count -> {
            Duration since = Duration.of(count, unit);
            return since.isNegative() || since.toDays() > 0 ? since : LocalTime.ofNanoOfDay(since.toNanos());
        });
    }

    /** A count since 1970. Debezium gives Postgres's infinities as two counts of their own, whatever the unit. */
    static Encoding timestamp(ChronoUnit unit) {
        return ofCount(count -> {
            if (count == 9_223_372_036_825_200_000L || count == -9_223_372_036_832_400_000L) {
                return (count < 0 ? "-" : "") + Values.INFINITY;
            }
            return LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC);
        });
    }

    static Encoding each(Encoding element) {
        return json -> json instanceof List<?> elements
                ? elements.stream()
                        .map(each -> each == null ? null : element.read(each))
                        .toList()
                : json;
    }

    private static Encoding ofCount(LongFunction<Object> meaning) {
        return json -> {
            try {
                return json instanceof Numeral count ? meaning.apply(count.whole()) : json;
            } catch (DateTimeException | ArithmeticException e) {
                throw new UnfitException("it is out of range");
            }
        };
    }

    private static Numeral unscaled(byte[] bytes, long scale) {
        // Past what Postgres, the most generous, can hold.
        if (bytes.length == 0 || bytes.length > 65_536 || scale < -131_072 || scale > 16_383) {
            throw new UnfitException("it is not a decimal");
        }
        return new Numeral(new BigDecimal(new BigInteger(bytes), (int) scale).toPlainString());
    }
}

package io.streamhouse.connectors.trino;

import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The time in {@code FOR TIMESTAMP AS OF}. */
final class TimeTravel {
    private TimeTravel() {}

    /** Rounded down. A date or a time without a zone is in the session's, as elsewhere in Trino. */
    static long micros(ConnectorTableVersion version, ZoneId zone) {
        if (version.getPointerType() != PointerType.TEMPORAL) {
            throw new TrinoException(
                    StandardErrorCode.NOT_SUPPORTED, "Tables have no numbered versions. Use FOR TIMESTAMP AS OF.");
        }
        try {
            Instant time = instant(version.getVersionType(), version.getVersion(), zone);
            return Math.addExact(
                    Math.multiplyExact(time.getEpochSecond(), Timestamps.MICROSECONDS_PER_SECOND),
                    time.getNano() / Timestamps.NANOSECONDS_PER_MICROSECOND);
        } catch (ArithmeticException | DateTimeException e) {
            throw new TrinoException(StandardErrorCode.INVALID_ARGUMENTS, "The time after AS OF is out of range", e);
        }
    }

    private static Instant instant(Type type, Object value, ZoneId zone) {
        if (type instanceof DateType) {
            return LocalDate.ofEpochDay((Long) value).atStartOfDay(zone).toInstant();
        }
        if (type instanceof TimestampType) {
            long micros = value instanceof LongTimestamp fine ? fine.getEpochMicros() : (Long) value;
            return LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC)
                    .atZone(zone)
                    .toInstant();
        }
        return value instanceof LongTimestampWithTimeZone fine
                ? Instant.EPOCH.plus(Values.micros(fine), ChronoUnit.MICROS)
                : Instant.ofEpochMilli(DateTimeEncoding.unpackMillisUtc((Long) value));
    }
}

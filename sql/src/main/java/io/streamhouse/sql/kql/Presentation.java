package io.streamhouse.sql.kql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Result;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives the rows of a translated query their names, and spells their values as Kusto does. */
final class Presentation {
    private static final ObjectReader DYNAMIC =
            Json.MAPPER.readerFor(Object.class).with(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

    private Presentation() {}

    static List<Result.Field> fields(List<Column> columns, List<Result.Field> ofSql) {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> new Result.Field(
                        columns.get(index).name(),
                        switch (columns.get(index).type()) {
                            case DATETIME -> "TIMESTAMPTZ";
                            case TIMESPAN -> "TIMESPAN";
                            default -> ofSql.get(index).type();
                        }))
                .toList();
    }

    static void present(List<Column> columns, @Nullable Object[] row) {
        for (int index = 0; index < row.length; index++) {
            row[index] = present(columns.get(index).type(), row[index]);
        }
    }

    private static @Nullable Object present(Type type, @Nullable Object value) {
        if (value == null) {
            return type == Type.STRING ? "" : null;
        }
        return switch (type) {
            case DATETIME -> {
                String time = value.toString();
                yield Character.isDigit(time.charAt(time.length() - 1)) ? time + "Z" : time;
            }
            case TIMESPAN -> TimeLiterals.text(((Number) value).longValue());
            case DYNAMIC -> dynamic(value.toString());
            default -> value;
        };
    }

    private static @Nullable Object dynamic(String json) {
        try {
            return DYNAMIC.readValue(json);
        } catch (JsonProcessingException e) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "A dynamic value is too large or too deep to return",
                    "Return tostring() of it.",
                    e);
        }
    }
}

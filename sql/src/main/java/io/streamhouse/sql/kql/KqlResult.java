package io.streamhouse.sql.kql;

/** Gives the rows of a translated query their names, and spells their values as Kusto does. */
final class KqlResult implements Result {
    private static final ObjectReader DYNAMIC = Json.MAPPER
            .readerFor(Object.class)
            .with(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

    private final Result rows;
    private final List<Column> columns;

    KqlResult(Result rows, List<Column> columns) {
        this.rows = rows;
        this.columns = columns;
    }

    @Override
    public List<Field> columns() {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> new Field(
                        columns.get(index).name(),
                        switch (columns.get(index).type()) {
                            case DATETIME -> "TIMESTAMPTZ";
                            case TIMESPAN -> "TIMESPAN";
                            default -> rows.columns().get(index).type();
                        }))
                .toList();
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = rows.next();
        for (int index = 0; row != null && index < row.length; index++) {
            row[index] = present(columns.get(index).type(), row[index]);
        }
        return row;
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
                    ErrorCode.QUERY_FAILED, "A dynamic value is too large or too deep to return", "Return tostring() of it.", e);
        }
    }

    @Override
    public @Nullable Tier tier() {
        return rows.tier();
    }

    @Override
    public @Nullable Instant asOf() {
        return rows.asOf();
    }

    @Override
    public List<ReadPlan> plans() {
        return rows.plans();
    }

    @Override
    public void close() {
        rows.close();
    }
}

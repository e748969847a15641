package io.streamhouse.server.postgres;

import io.streamhouse.catalog.Json;
import io.streamhouse.sql.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** KQL gives a dynamic value parsed, and SQL gives JSON as its text. This spells a bare string of KQL's as SQL would. */
record KqlRows(Result parsed) implements Result {
    @Override
    public List<Field> columns() {
        return parsed.columns();
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = parsed.next();
        if (row != null) {
            List<Field> columns = columns();
            for (int index = 0; index < row.length; index++) {
                if (row[index] instanceof String text
                        && columns.get(index).type().equals("JSON")) {
                    row[index] = Json.write(text);
                }
            }
        }
        return row;
    }

    @Override
    public void close() {
        parsed.close();
    }
}

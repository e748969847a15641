package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.table.DataType;
import java.util.List;

/** What a user's function does. */
public sealed interface FunctionBody {
    /** {@code name type}. */
    record Parameter(String name, DataType type) {}

    /** One expression over the parameters. */
    record Sql(List<Parameter> parameters, DataType returns, String expression) implements FunctionBody {}

    /** One of Flink's user-defined functions, in a jar on the server's machine. */
    record Jar(String className, String path) implements FunctionBody {}
}

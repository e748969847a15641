package io.streamhouse.server.functions;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.sql.syntax.FunctionBody;
import org.jspecify.annotations.Nullable;

/**
 * A function's definition in the catalog: a body in SQL, or a class in a jar.
 *
 * @param calls the schema in which the body's calls of other functions are looked up
 * @param jar its path is the name of the server's copy
 */
record StoredFunction(
        FunctionBody.@Nullable Sql sql, @Nullable String calls, FunctionBody.@Nullable Jar jar) {
    static final int FORMAT = 1;

    static StoredFunction of(ContinuousObject object) {
        return object.read(StoredFunction.class, FORMAT);
    }

    FunctionBody body() {
        return sql != null ? sql : requireNonNull(jar);
    }
}

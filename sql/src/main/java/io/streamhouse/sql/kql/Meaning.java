package io.streamhouse.sql.kql;

/** What a name or an expression stands for. */
sealed interface Meaning permits Value, Rows, UserFunction {
    default Value asValue() {
        if (this instanceof Value value) {
            return value;
        }
        throw Problem.invalid("a value is needed here, and this is a table", "Use toscalar() for its first value.");
    }

    default Rows asRows() {
        if (this instanceof Rows rows) {
            return rows;
        }
        throw Problem.invalid("a table is needed here, and this is a value", "Use print to make a row of it.");
    }
}

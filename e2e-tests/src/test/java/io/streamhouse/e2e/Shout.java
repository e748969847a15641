package io.streamhouse.e2e;

import org.apache.flink.table.functions.ScalarFunction;

/** A user's function, which a test puts into a jar. */
public final class Shout extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public String eval(String text) {
        return text + "!";
    }
}

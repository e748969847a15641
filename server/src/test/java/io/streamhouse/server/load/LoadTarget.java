package io.streamhouse.server.load;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.fuzz.Target;
import java.util.List;

/** CSV and JSON files, into a new table and into one that has its types. */
public final class LoadTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "a,b,c,d\n1,\"x\"\"y\",1.5e2,2030-01-02 03:04:05.6+01:00\n2,,-3,2030-01-03T00:00Z\n",
                "Title\n\na;b;c;d\n1.234;=\"007\";($2,50);13/01/1970\r\n",
                "a\tb\tc\ntrue\t2. Jan 1970\t12:30 PM\n",
                "\377\376a\0,\0b\0\n\0001\0,\0x\0",
                "{\"a\":1,\"b\":\"x\",\"c\":1e2}\n{\"e\":[1,null],\"f\":{\"g\":[1.10]}}\n",
                "{\"data\":[{\"a\":1,\"d\":\"2030-01-02\"}]}");
    }

    @Override
    public void run(byte[] input) {
        MemoryTable table = input.length % 2 == 0
                ? new MemoryTable()
                : MemoryTable.of("a BIGINT", "b VARCHAR", "c DECIMAL(8,2)", "d TIMESTAMPTZ", "e DOUBLE[]", "f VARCHAR");
        try {
            table.load(input);
        } catch (StreamhouseException refusal) {
            Target.requireClear(refusal);
        }
    }
}

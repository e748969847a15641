package io.streamhouse.server.fuzz;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import io.streamhouse.connectors.cdc.postgres.log.PgOutput;
import java.util.List;

/** The messages of Postgres's logical replication. */
final class PgOutputTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "B" + "\0".repeat(20),
                "C" + "\0".repeat(25),
                "R\0\0\0\1s\0t\0d\0\1\1id\0\0\0\0\27\0\0\0\0",
                "U\0\0\0\1K\0\1t\0\0\0\1aN\0\3nut\0\0\0\1b",
                "T\0\0\0\1\0\0\0\0\1",
                "M" + "\0".repeat(9) + "p\0\0\0\0\1x");
    }

    @Override
    public void run(byte[] input) {
        try {
            if (PgOutput.decode(input) instanceof Message.Change change) {
                PgOutput.images(change);
            }
        } catch (IllegalStateException refusal) {
            if (!refusal.getMessage().startsWith("pgoutput sent ")) {
                throw refusal;
            }
        }
    }
}

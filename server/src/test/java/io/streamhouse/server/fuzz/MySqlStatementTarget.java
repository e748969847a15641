package io.streamhouse.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import io.streamhouse.connectors.cdc.mysql.statement.Effects;
import java.util.List;

/** The statements in MySQL's binary log. Each has some effect, if only the worst. */
final class MySqlStatementTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "ALTER TABLE `d`.t ADD COLUMN (a INT DEFAULT 'x\\'' AFTER b, c TEXT), DROP COLUMN e, ALGORITHM=INSTANT",
                "ALTER TABLE t CHANGE a b INT FIRST, MODIFY c BIGINT, RENAME COLUMN d TO e, RENAME TO u",
                "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE u",
                "RENAME TABLE a TO b, d.c TO e /* x */ # y",
                "/*!40000 DROP TABLE IF EXISTS a, b */",
                "TRUNCATE TABLE \"t\" -- z",
                "XA COMMIT X'61',X'',1",
                "INSERT INTO d.t VALUES (1)");
    }

    @Override
    public void run(byte[] input) {
        Effects.of(new LogMessage.Query("e", new String(input, UTF_8), true, input.length % 2 == 0), "d");
    }
}

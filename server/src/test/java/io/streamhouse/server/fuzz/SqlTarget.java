package io.streamhouse.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Clauses;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The tokenizer, the parser and the temporal clauses. */
final class SqlTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        try (InputStream file = SqlTarget.class.getResourceAsStream("statements.sql")) {
            return new String(file.readAllBytes(), UTF_8)
                    .lines()
                    .flatMap(line -> Script.split(line).stream())
                    .map(text -> text.getBytes(UTF_8))
                    .toList();
        }
    }

    @Override
    public void run(byte[] input) {
        String text = new String(input, UTF_8);
        try {
            Script.mayHoldSecret(text);
            Script.isComplete(text);
            Script.split(text);
            for (Statement statement : Parser.parse(text)) {
                if (statement instanceof Statement.Query query) {
                    Clauses.of(query).plain();
                }
            }
        } catch (StreamhouseException refusal) {
            Target.requireClear(refusal);
        }
    }
}

package io.streamhouse.server.cli;

import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** What a command printed and returned. */
public record Outcome(int status, String out, String err) {
    public static Outcome of(Map<String, String> environment, byte[] input, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new Console(new ByteArrayInputStream(input), out, new PrintWriter(err), environment, ""), arguments);
        return new Outcome(status, out.toString(), err.toString());
    }
}

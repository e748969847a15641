package io.streamhouse.server.runtime;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes on what our own code prints, and logs what a library prints. */
final class StrayOutput extends OutputStream {
    private static final Logger LOG = LoggerFactory.getLogger(StrayOutput.class);
    private static final List<String> JDK = List.of("java.", "jdk.", "sun.", StrayOutput.class.getName());
    private static final List<String> OURS = List.of("io.streamhouse.", "picocli.", "org.jline.");
    private static final int LONGEST_LINE_BYTES = 4096;
    private static boolean diverted;

    private final PrintStream console;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    private StrayOutput(PrintStream console) {
        this.console = console;
    }

    static synchronized void divert() {
        if (!diverted) {
            System.setOut(new PrintStream(new StrayOutput(System.out), true, Charset.defaultCharset()));
            System.setErr(new PrintStream(new StrayOutput(System.err), true, Charset.defaultCharset()));
            diverted = true;
        }
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        String caller = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> JDK.stream().noneMatch(name::startsWith))
                        .findFirst())
                .orElse("");
        if (OURS.stream().anyMatch(caller::startsWith)) {
            console.write(bytes, offset, length);
        } else if (!caller.startsWith("org.apache.logging.log4j.")) {
            // Log4j's own complaints, of a full disk say, cannot go to the log.
            log(bytes, offset, length);
        }
    }

    private void log(byte[] bytes, int offset, int length) {
        for (int index = offset; index < offset + length; index++) {
            if (bytes[index] != '\n') {
                line.write(bytes[index]);
            }
            if (bytes[index] == '\n' || line.size() >= LONGEST_LINE_BYTES) {
                LOG.info("{}", line.toString(Charset.defaultCharset()));
                line.reset();
            }
        }
    }

    @Override
    public void flush() {
        console.flush();
    }
}

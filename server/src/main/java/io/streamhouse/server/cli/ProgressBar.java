package io.streamhouse.server.cli;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A line on the terminal that is drawn again until it is closed. Elsewhere, a line of text now and then. */
final class ProgressBar implements AutoCloseable {
    private static final Duration ON_TERMINAL = Duration.ofMillis(200);
    private static final Duration IN_LOG = Duration.ofSeconds(10);
    private static final int WIDTH = 24;

    private final Console console;
    private final LiveLines lines;
    private final CountDownLatch closed = new CountDownLatch(1);

    /** The text is asked for on another thread. */
    ProgressBar(Console console, Supplier<String> text) {
        this.console = console;
        this.lines = new LiveLines(console.err());
        Thread thread = new Thread(() -> repeat(text), "progress");
        thread.setDaemon(true);
        thread.start();
    }

    static String of(int percent, String doing) {
        int filled = Math.max(0, Math.min(100, percent)) * WIDTH / 100;
        return String.format(
                Locale.ROOT, "[%s%s] %3d%%  %s", "#".repeat(filled), ".".repeat(WIDTH - filled), percent, doing);
    }

    private void repeat(Supplier<String> text) {
        try {
            while (!closed.await((console.canRedraw(2) ? ON_TERMINAL : IN_LOG).toMillis(), TimeUnit.MILLISECONDS)) {
                draw(text.get());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void draw(String line) {
        if (closed.getCount() > 0 && console.canRedraw(2)) {
            lines.draw(List.of(line));
        } else if (closed.getCount() > 0) {
            console.note(line);
        }
    }

    @Override
    public synchronized void close() {
        closed.countDown();
        lines.clear();
    }
}

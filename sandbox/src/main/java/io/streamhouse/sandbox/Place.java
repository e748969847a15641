package io.streamhouse.sandbox;

import java.util.List;

/** Where a sandbox's programs run: on this machine or in a container. */
interface Place extends AutoCloseable {
    /** What to put before a command to run it there, as the server's user. */
    List<String> prefix();

    String locate(String program);

    String directory();

    String listenAddress();

    void write(String name, String text);

    @Override
    void close();
}

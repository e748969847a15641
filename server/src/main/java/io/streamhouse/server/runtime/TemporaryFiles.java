package io.streamhouse.server.runtime;

import java.nio.file.Path;
import java.util.List;

/** Keeps this process's temporary files, and the native libraries that jars unpack, where the next start finds them. */
public final class TemporaryFiles {
    /** The JDK reads the first only once, so libraries that have a setting of their own get that too. */
    private static final List<String> PROPERTIES = List.of(
            "java.io.tmpdir",
            "org.sqlite.tmpdir",
            "org.xerial.snappy.tempdir",
            "ZstdTempFolder",
            "org.apache.fluss.shaded.netty4.io.netty.native.workdir",
            "org.apache.flink.shaded.netty4.io.netty.native.workdir");

    private TemporaryFiles() {}

    /** Empties the directory and uses it from now on. Call it first, once the data directory is locked. */
    public static void keepIn(Path directory) {
        String path = Directories.createEmpty(directory.toAbsolutePath()).toString();
        PROPERTIES.forEach(property -> System.setProperty(property, path));
    }
}

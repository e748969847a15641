package io.streamhouse.server.functions;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.FunctionBody;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.jspecify.annotations.Nullable;

/** The server's copies of functions' jars, so that a job's code never changes under its state. For one thread at a time. */
record Jars(Path directory) {
    private static final long LARGEST_BYTES = 256L << 20;

    Path file(String name) {
        return directory.resolve(name).toAbsolutePath();
    }

    /** Copies the jar, checks that the class is a function, and returns the copy. {@link #sweep} removes one that fails. */
    FunctionBody.Jar keep(FunctionBody.Jar given) {
        String name = UUID.randomUUID() + ".jar";
        try {
            Path original = Path.of(given.path().replaceFirst("^file:(//)?", ""));
            if (!original.isAbsolute() || !Files.isRegularFile(original) || Files.size(original) > LARGEST_BYTES) {
                throw invalid("USING JAR names no file of up to 256 MiB", null);
            }
            Files.createDirectories(directory);
            Files.copy(original, file(name));
            for (Path each : new Path[] {file(name), directory}) {
                try (FileChannel channel = FileChannel.open(each)) {
                    channel.force(true);
                }
            }
            requireFunction(given.className(), file(name));
        } catch (IOException | InvalidPathException e) {
            throw invalid("The jar cannot be copied: " + StreamhouseException.describe(e), e);
        }
        return new FunctionBody.Jar(given.className(), name);
    }

    private static void requireFunction(String className, Path jar) throws IOException {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, Jars.class.getClassLoader())) {
            if (loader.findResource(className.replace('.', '/') + ".class") == null) {
                throw invalid("The jar has no class " + className, null);
            }
            UserDefinedFunctionHelper.validateClass(
                    Class.forName(className, false, loader).asSubclass(UserDefinedFunction.class));
        } catch (ClassCastException e) {
            throw invalid("The class " + className + " is not one of Flink's functions", e);
        } catch (ClassNotFoundException | LinkageError | ValidationException e) {
            throw invalid("The class " + className + " cannot be used: " + StreamhouseException.describe(e), e);
        }
    }

    /** Removes all but those. */
    void sweep(Set<String> kept) {
        try (Stream<Path> files = Files.isDirectory(directory) ? Files.list(directory) : Stream.empty()) {
            for (Path file : files.toList()) {
                if (!kept.contains(file.getFileName().toString())) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static StreamhouseException invalid(String message, @Nullable Throwable cause) {
        return new StreamhouseException(
                ErrorCode.INVALID_FILE,
                message,
                "Give the absolute path of a jar on the server's machine, and a public class in it that extends Flink's"
                        + " ScalarFunction, TableFunction or AggregateFunction.",
                cause);
    }
}

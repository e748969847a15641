package io.streamhouse.server.functions;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.objects.JobSite;
import io.streamhouse.sql.syntax.FunctionBody;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's copies of functions' jars, so that a job's code never changes under its state. For one thread at a time, but for {@link #fetch}. */
record Jars(Path directory, @Nullable JobSite shared) {
    private static final Logger LOG = LoggerFactory.getLogger(Jars.class);
    private static final String FOLDER = "functions";
    private static final long LARGEST_BYTES = 256L << 20;

    /** The copy on this machine, which another server may have made. */
    Path fetch(String name) {
        if (shared != null && !Files.exists(file(name))) {
            try (InputStream in = Channels.newInputStream(shared.files().open(shared.location(FOLDER + "/" + name)))) {
                Path draft = Files.createDirectories(directory).resolve(UUID.randomUUID() + ".part");
                Files.copy(in, draft);
                Files.move(draft, file(name), StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "A function's jar cannot be read: " + StreamhouseException.describe(e),
                        "Check flink.storage.",
                        e);
            }
        }
        return file(name);
    }

    private Path file(String name) {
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
            if (shared != null) {
                try (OutputStream out = shared.files().create(shared.location(FOLDER + "/" + name))) {
                    Files.copy(file(name), out);
                }
            }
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

    /** Removes all but those. It asks after it has listed them, so that a server that no longer leads removes nothing. */
    void sweep(Supplier<Set<String>> wanted) {
        try (FileStore local = new LocalFileStore()) {
            sweep(local, directory.toAbsolutePath().toString(), wanted);
            if (shared != null) {
                sweep(shared.files(), shared.location(FOLDER), wanted);
            }
        } catch (IOException e) {
            LOG.warn("Unused jars stay until a function changes again", e);
        }
    }

    private static void sweep(FileStore files, String folder, Supplier<Set<String>> wanted) throws IOException {
        List<String> names = new ArrayList<>();
        files.list(folder, file -> names.add(file.location().substring(folder.length() + 1)));
        names.removeAll(wanted.get());
        for (String name : names) {
            files.delete(folder + "/" + name);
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

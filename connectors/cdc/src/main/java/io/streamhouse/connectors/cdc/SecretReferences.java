package io.streamhouse.connectors.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Fills in {@code ${env:NAME}} and {@code ${file:PATH}} in a URL. It is done at each use, so the secret is never stored,
 * and a changed file takes effect by itself.
 */
public final class SecretReferences {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");
    private static final int LONGEST_SECRET_BYTES = 16 << 10;

    private SecretReferences() {}

    public static boolean areIn(String url) {
        return REFERENCE.matcher(url).find();
    }

    /** A reference that is the whole URL gives a URL; any other gives plain text, which is escaped here. */
    public static String resolve(String url, Function<String, @Nullable String> environment) {
        return REFERENCE.matcher(url).replaceAll(found -> {
            String value = found.group(1).equals("env") ? variable(found.group(2), environment) : file(found.group(2));
            return Matcher.quoteReplacement(
                    found.group().equals(url)
                            ? value
                            : URLEncoder.encode(value, UTF_8).replace("+", "%20"));
        });
    }

    private static String variable(String name, Function<String, @Nullable String> environment) {
        String value = environment.apply(name);
        if (value == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The server has no environment variable " + name,
                    "Set it where Streamhouse runs, in a cluster on each server and task manager, and start that again.");
        }
        return value;
    }

    private static String file(String path) {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            byte[] secret = in.readNBytes(LONGEST_SECRET_BYTES + 1);
            if (secret.length > LONGEST_SECRET_BYTES) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "The file " + path + " is over the limit of " + (LONGEST_SECRET_BYTES >> 10)
                                + " KiB for a part of a URL",
                        "Check the path. Certificates can be given by their file's name instead.");
            }
            // Editors add a line end, and some a byte-order mark.
            return new String(secret, UTF_8).replaceAll("^\uFEFF|[\r\n]+\\z", "");
        } catch (IOException | InvalidPathException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The server cannot read the file " + path,
                    "Give a path that the server can read, and in a cluster each task manager too.",
                    e);
        }
    }
}

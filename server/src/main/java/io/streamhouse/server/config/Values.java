package io.streamhouse.server.config;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Locations;
import io.streamhouse.catalog.Sizes;
import io.streamhouse.catalog.StreamhouseException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings' texts, or their defaults, read as what they stand for. */
record Values(Map<String, String> given) {
    private static final Pattern SERVER = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

    @Nullable
    String optional(Key key) {
        return given.getOrDefault(key.toString(), key.defaultValue());
    }

    String text(Key key) {
        return Objects.requireNonNullElse(optional(key), "");
    }

    Duration duration(Key key) {
        return Durations.parse(key.toString(), text(key));
    }

    long size(Key key) {
        return Sizes.parse(key.toString(), text(key));
    }

    @Nullable
    Path path(Key key) {
        return optional(key) == null ? null : Path.of(text(key));
    }

    @Nullable
    String location(Key key) {
        return optional(key) == null ? null : Locations.parse(key.toString(), text(key));
    }

    boolean flag(Key key) {
        if (!text(key).matches("(?i)true|false")) {
            throw invalid(key + " = '" + text(key) + "' is not true or false", "Correct it, or leave it out.");
        }
        return Boolean.parseBoolean(text(key));
    }

    int number(Key key, int least, int most) {
        String value = text(key);
        if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < least || Integer.parseInt(value) > most) {
            throw invalid(
                    key + " = '" + value + "' is not a whole number from " + least + " to " + most,
                    "Correct it, or leave it out for the default"
                            + (key.defaultValue() == null ? "" : " of " + key.defaultValue()) + ".");
        }
        return Integer.parseInt(value);
    }

    /** Without a final slash. No error quotes it, since it may hold a password. */
    @Nullable
    URI url(Key key) {
        return optional(key) == null ? null : url(key, text(key));
    }

    List<URI> urls(Key key) {
        return optional(key) == null
                ? List.of()
                : Stream.of(text(key).split(",", -1))
                        .map(each -> url(key, each.strip()))
                        .toList();
    }

    private static URI url(Key key, String text) {
        Matcher parts = Pattern.compile("(https?://" + SERVER.pattern() + ")/?").matcher(text);
        if (!parts.matches() || URI.create(parts.group(1)).getHost() == null) {
            throw invalid(
                    key + " is not a server's address", "Write it like http://host:port, without a user or a path.");
        }
        return URI.create(parts.group(1));
    }

    /** Each as {@code host:port}. */
    List<String> servers(Key key, int usualPort) {
        if (optional(key) == null) {
            return List.of();
        }
        return Stream.of(text(key).split(",", -1))
                .map(server -> {
                    Matcher parts = SERVER.matcher(server.strip());
                    int port = !parts.matches()
                            ? 0
                            : parts.group(2) == null ? usualPort : Integer.parseInt(parts.group(2));
                    if (port < 1 || port > 65_535) {
                        throw invalid(
                                key + " is not a list of servers", "Write host:port for each, with commas between.");
                    }
                    return parts.group(1) + ":" + port;
                })
                .distinct()
                .toList();
    }

    static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }
}

package io.streamhouse.server.config;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings as text: lines of {@code key = value}, with {@code STREAMHOUSE_KEY} in the environment over each. */
final class ConfigFile {
    private static final Pattern LINE = Pattern.compile("([\\w.-]+)\\s*[=:]\\s*(?:\"(.*)\"|'(.*)'|(.*?))(?:\\s+#.*)?");

    private ConfigFile() {}

    /** No error quotes a line, since it may hold a secret. */
    static Map<String, String> read(@Nullable Path file, Map<String, String> environment) {
        List<String> keys = Stream.of(Key.values()).map(Key::toString).toList();
        Map<String, String> values = new HashMap<>();
        List<String> lines =
                file == null ? List.of() : text(file).lines().map(String::strip).toList();
        for (int index = 0; index < lines.size(); index++) {
            String line = lines.get(index);
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            String place = "Line " + (index + 1) + " of " + file;
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION, place + " is not a setting", "Write key = value, one on each line.");
            }
            String key = parts.group(1).toLowerCase(Locale.ROOT);
            if (!keys.contains(key)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        place + " has the unknown key " + key,
                        Spelling.suggest(key, keys, "The keys are " + String.join(", ", keys) + "."));
            }
            if (values.put(
                            key,
                            Stream.of(2, 3, 4)
                                    .map(parts::group)
                                    .filter(Objects::nonNull)
                                    .findFirst()
                                    .orElseThrow())
                    != null) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION, place + " sets " + key + " a second time", "Keep one of the two.");
            }
        }
        for (Key key : Key.values()) {
            Optional.ofNullable(environment.get(key.variable())).ifPresent(value -> values.put(key.toString(), value));
        }
        values.values().removeIf(String::isEmpty);
        return values;
    }

    private static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return ScriptText.read(in, file.toString());
        } catch (IOException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The configuration file " + file + " cannot be read",
                    "Check the path after --config, and the file's permissions.",
                    e);
        }
    }
}

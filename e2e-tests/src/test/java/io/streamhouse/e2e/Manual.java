package io.streamhouse.e2e;

import io.streamhouse.sql.syntax.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The SQL examples in the README and the docs. A block marked {@code sql} is for Streamhouse, and one marked
 * {@code sql ENGINE} for that engine. An outline of a statement is marked {@code text}.
 */
final class Manual {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sql ?(\\S*)\n(.*?)^```");
    private static final Pattern SECTION =
            Pattern.compile("(?ms)^-- (before|after) ([^\n]+)\n(.*?)(?=^-- (?:before|after) |\\z)");

    record Example(String engine, String statement) {}

    private Manual() {}

    /** Those that have examples. */
    static List<String> pages() throws IOException {
        return allPages().stream().filter(page -> !examples(page).isEmpty()).toList();
    }

    static List<String> allPages() throws IOException {
        try (Stream<Path> docs = Files.list(Distribution.checkout().resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md"),
                            docs.map(file -> "docs/" + file.getFileName()).sorted())
                    .filter(page -> page.endsWith(".md"))
                    .toList();
        }
    }

    static List<Example> examples(String page) {
        return BLOCK.matcher(read(page))
                .results()
                .flatMap(block -> Script.split(block.group(2)).stream().map(text -> new Example(block.group(1), text)))
                .toList();
    }

    /** The statements that make what the page takes for granted, or that remove what it leaves. */
    static List<String> section(String when, String page) {
        return SECTION.matcher(read("e2e-tests/src/test/resources/manual.sql"))
                .results()
                .filter(section -> section.group(1).equals(when)
                        && List.of(section.group(2).split(" ")).contains(page))
                .flatMap(section -> Script.split(section.group(3)).stream())
                .toList();
    }

    static String read(String file) {
        try {
            return Files.readString(Distribution.checkout().resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualLinksTest {
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

    @Test
    void everyRelativeLinkLeadsToAFileAndAHeading() throws IOException {
        List<String> broken = Manual.allPages().stream()
                .flatMap(page -> links(prose(page)).stream()
                        .filter(link -> !leadsSomewhere(page, link))
                        .map(link -> page + ": " + link))
                .toList();

        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmesTableNamesEveryPageOnce() throws IOException {
        String readme = prose("README.md");
        List<String> named = links(readme.substring(readme.indexOf("## Documentation")));

        assertThat(named.stream().filter(link -> link.startsWith("docs/")))
                .containsExactlyInAnyOrderElementsOf(Manual.allPages().stream()
                        .filter(page -> page.startsWith("docs/"))
                        .toList());
    }

    private static boolean leadsSomewhere(String page, String link) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? Path.of(page) : Path.of(page).resolveSibling(parts[0]);
        return Files.exists(Distribution.checkout().resolve(target))
                && (parts.length == 1 || anchors(target.toString()).contains(parts[1]));
    }

    private static List<String> links(String text) {
        return RELATIVE_LINK.matcher(text).results().map(link -> link.group(1)).toList();
    }

    /** As GitHub makes them from headings. */
    private static List<String> anchors(String page) {
        return HEADING.matcher(prose(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String prose(String page) {
        return CODE_BLOCK.matcher(Manual.read(page)).replaceAll("");
    }
}

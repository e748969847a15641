package io.streamhouse.benchmarks.peers;

import io.streamhouse.benchmarks.Report;
import java.util.List;
import java.util.Locale;

/** A bar for each target: to the right of the line by as many times as it is met, to the left as it is missed. */
final class Chart {
    /** The longest bar is 2 to this power. */
    private static final int DOUBLINGS = 3;

    private static final int COLUMNS = 18;
    private static final int LINE_X = 700;
    private static final int BAR_PIXELS = 180;
    private static final int ROW_PIXELS = 20;
    private static final String TITLE = "Times better (right) or worse (left) than the target, on a log scale";

    private Chart() {}

    /** From -1 to 1. */
    private static double length(Scoreboard.Score score) {
        return Math.max(-1, Math.min(1, Math.log(score.margin()) / Math.log(2) / DOUBLINGS));
    }

    private static String caption(Scoreboard.Score score) {
        return Report.figure(score.margin() >= 1 ? score.margin() : 1 / score.margin(), "x");
    }

    static String text(List<Scoreboard.Score> scores) {
        int width =
                scores.stream().mapToInt(score -> score.label().length()).max().orElse(0);
        StringBuilder text = new StringBuilder(TITLE + "\n");
        for (Scoreboard.Score score : scores) {
            int columns = (int) Math.ceil(Math.abs(length(score)) * COLUMNS);
            int left = score.margin() < 1 ? columns : 0;
            text.append(score.label() + " ".repeat(width - score.label().length() + 1 + COLUMNS - left)
                    + "-".repeat(left) + "|" + "#".repeat(columns - left) + " " + caption(score) + "\n");
        }
        return text.toString();
    }

    static String svg(List<Scoreboard.Score> scores) {
        int height = (scores.size() + 2) * ROW_PIXELS;
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="960" height="%d" font-family="sans-serif" font-size="12">
                <rect width="960" height="%1$d" fill="white"/><text x="10" y="18" font-weight="bold">%s</text>
                <path d="M%d 26V%1$d" stroke="black"/>
                """, height, TITLE, LINE_X));
        int top = ROW_PIXELS * 3 / 2;
        for (Scoreboard.Score score : scores) {
            long pixels = Math.round(length(score) * BAR_PIXELS);
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <text x="10" y="%d">%s</text><rect x="%d" y="%d" width="%d" height="14" fill="%s"/><text x="%d" y="%1$d">%s</text>
                    """,
                    top + 11,
                    score.label().replace("&", "&amp;").replace("<", "&lt;"),
                    LINE_X + Math.min(0, pixels),
                    top,
                    Math.abs(pixels),
                    score.margin() >= 1 ? "#1b7837" : "#c0392b",
                    LINE_X + Math.max(0, pixels) + 5,
                    caption(score)));
            top += ROW_PIXELS;
        }
        return svg + "</svg>\n";
    }
}

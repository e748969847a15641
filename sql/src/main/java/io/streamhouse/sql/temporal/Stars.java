package io.streamhouse.sql.temporal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Keeps the columns that a point-in-time join needs for itself out of the stars of its SELECT. */
final class Stars {
    private final Draft draft;
    private final Tokens tokens;
    /** By the token of each star, or of the FROM that a query starts with. */
    private final Map<Integer, List<String>> excluded = new TreeMap<>();

    Stars(Draft draft) {
        this.draft = draft;
        this.tokens = draft.tokens();
    }

    /** Whether nothing but a star that can be edited would see further columns. */
    boolean canHideColumnsOf(Use use) {
        JsonNode select = use.mention().select();
        if (select == null) {
            return false;
        }
        String alias = SqlText.fold(use.mention().alias());
        return select.findValues("column_names").stream()
                        .noneMatch(names -> names.size() == 1
                                && SqlText.fold(names.get(0).asText()).equals(alias))
                && !select.findValuesAsText("class").contains("POSITIONAL_REFERENCE")
                && stars(select).allMatch(star -> place(star, use) >= 0);
    }

    /**
     * Notes columns to leave out.
     *
     * @param ofTable those that the table's alias gains
     * @param ofOthers those of relations that are joined besides
     */
    void hide(Use use, List<String> ofTable, List<String> ofOthers) {
        for (JsonNode star : stars(requireNonNull(use.mention().select())).toList()) {
            List<String> names = excluded.computeIfAbsent(place(star, use), token -> new ArrayList<>());
            String relation = SqlText.fold(star.path("relation_name").asText());
            if (relation.isEmpty()) {
                names.addAll(ofOthers);
            }
            if (relation.isEmpty() || relation.equals(SqlText.fold(use.mention().alias()))) {
                names.addAll(ofTable);
            }
        }
    }

    void write() {
        excluded.values().removeIf(List::isEmpty);
        excluded.forEach((token, names) -> {
            String list = String.join(", ", new LinkedHashSet<>(names));
            if (tokens.is(token, "FROM")) {
                draft.insertBefore(token, "SELECT * EXCLUDE (" + list + ")");
            } else if (tokens.is(token + 1, "EXCLUDE")) {
                draft.insertAfter(token + 2, list + ",");
            } else {
                draft.insertAfter(token, "EXCLUDE (" + list + ")");
            }
        });
    }

    /** The token to edit, or -1. */
    private int place(JsonNode star, Use use) {
        int start = draft.tokenOf(star);
        if (star.has("expr")) {
            return -1;
        }
        if (start < 0) {
            int open = tokens.parent(use.firstToken());
            int from = use.firstToken();
            while (from > open
                    && !(tokens.parent(from) == open && tokens.is(from, "FROM") && !tokens.is(from - 1, "DISTINCT"))) {
                from--;
            }
            return from > open && !star.path("columns").asBoolean() ? from : -1;
        }
        int token = tokens.is(start, "*", "COLUMNS") ? start + 1 : start;
        token += tokens.is(token, "COLUMNS", "(") ? 2 : 0;
        token += tokens.is(token + 1, ".") ? 2 : 0;
        return tokens.is(token, "*") && (!tokens.is(token + 1, "EXCLUDE") || tokens.is(token + 2, "(")) ? token : -1;
    }

    /** Those of ORDER BY, where ALL is one, add no column to the result. */
    private static Stream<JsonNode> stars(JsonNode select) {
        return select.properties().stream()
                .filter(field -> !Set.of("cte_map", "from_table").contains(field.getKey()))
                .flatMap(field -> starsIn(field.getValue()));
    }

    private static Stream<JsonNode> starsIn(JsonNode part) {
        if (part.has("node") || part.path("type").asText().equals("ORDER_MODIFIER")) {
            return Stream.of();
        }
        return part.path("class").asText().equals("STAR")
                ? Stream.of(part)
                : part.valueStream().flatMap(Stars::starsIn);
    }
}

package io.streamhouse.server.postgres;

import io.streamhouse.sql.syntax.Script;
import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A statement with places for parameters. */
final class Prepared {
    private static final int MOST_PARAMETERS = 65_535;
    private static final int UNKNOWN_OID = 705;
    private static final Map<String, PgType> CASTS = casts();

    /** The text before each place, and after the last. */
    private final List<String> pieces = new ArrayList<>();

    private final List<Integer> places = new ArrayList<>();
    private final Set<Integer> selected = new HashSet<>();
    /** The places that are one whole side of an equality. */
    private final Set<Integer> compared = new HashSet<>();

    private final List<@Nullable PgType> types = new ArrayList<>();
    private final List<Integer> oids;
    private final int characters;
    private @Nullable List<Integer> told;

    Prepared(String text, List<Integer> declared) {
        List<String> statements = Script.split(text);
        if (statements.size() > 1) {
            throw new Refusal(
                    "42601", "A prepared statement cannot hold several statements", "Prepare them one by one.");
        }

        oids = new ArrayList<>(declared);
        Words words = new Words(statements.isEmpty() ? "" : statements.get(0));
        StringBuilder piece = new StringBuilder();
        int depth = 0;
        int at = 0;
        while (at < words.size()) {
            piece.append(words.gap(at));
            if (words.are(at, "$")
                    && words.get(at + 1).kind() == Kind.NUMBER
                    && words.gap(at + 1).isEmpty()) {
                place(words, at, depth);
                pieces.add(piece.toString());
                piece.setLength(0);
                at += 2;
            } else {
                depth += words.are(at, "(") ? 1 : words.are(at, ")") ? -1 : 0;
                piece.append(words.source(at++));
            }
        }
        pieces.add(piece.toString());
        characters = text.length() + oids.size();
        oids.forEach(oid -> types.add(PgType.withOid(oid).orElse(null)));
    }

    private void place(Words words, int at, int depth) {
        String digits = words.get(at + 1).value();
        int index = digits.matches("\\d{1,5}") ? Integer.parseInt(digits) - 1 : -1;
        if (index < 0 || index >= MOST_PARAMETERS) {
            throw new Refusal(
                    "42P02", "A parameter's number is not from 1 to " + MOST_PARAMETERS, "Write $1, $2 and so on.");
        }
        // On a new line a string goes on where the one before it ended, under that one's rules for escapes.
        if (words.get(at - 1).kind() == Kind.STRING || words.are(at - 2, "$")) {
            throw new Refusal(
                    "42601", "$" + digits + " follows another value", "Put a comma or an operator between them.");
        }
        while (oids.size() <= index) {
            oids.add(0);
        }
        PgType cast = words.are(at + 2, ":", ":")
                ? CASTS.get(words.word(at + 4) + (words.are(at + 5, "[") ? "[]" : ""))
                : null;
        if (cast != null && !words.are(at + 5, "with") && isOpen(oids.get(index))) {
            oids.set(index, cast.oid());
        }
        if (depth == 0
                && (words.are(at - 1, "select") || words.are(at - 1, ","))
                && Set.of("", ",", "as", "from").contains(words.word(at + 2))) {
            selected.add(places.size());
        }
        if (words.are(at - 1, "=") && Set.of("and", ")", "").contains(words.word(at + 2))) {
            compared.add(places.size());
        }
        places.add(index);
    }

    int characters() {
        return characters;
    }

    /** The types of the parameters. Those that nothing settles are given as text. */
    List<Integer> parameterOids() {
        return oids.stream().map(oid -> isOpen(oid) ? PgType.TEXT.oid() : oid).toList();
    }

    /** @param binary by parameter */
    String bind(List<byte @Nullable []> values, IntPredicate binary) {
        if (values.size() != types.size()) {
            throw new Refusal(
                    "42P02",
                    "The statement has " + types.size() + " parameters, and got " + values.size(),
                    "Give one value for each.");
        }
        List<String> literals = new ArrayList<>();
        for (int index = 0; index < types.size(); index++) {
            byte[] value = values.get(index);
            if (value != null && binary.test(index) && types.get(index) == null && !isOpen(oids.get(index))) {
                throw Refusal.unsupported("The binary form of the type of $" + (index + 1), "Send it as text.");
            }
            literals.add(Literals.of(index + 1, types.get(index), value, binary.test(index)));
        }
        return filled(literals);
    }

    /** The statement with NULLs, to learn its columns from. */
    String withoutValues() {
        return filled(types.stream().map(Literals::absent).toList());
    }

    /** The types of the columns as the client last heard them, or null if it never asked. */
    @Nullable
    List<Integer> told() {
        return told;
    }

    void tell(List<Integer> columnOids) {
        told = columnOids;
    }

    private String filled(List<String> literals) {
        StringBuilder text = new StringBuilder(pieces.get(0));
        for (int place = 0; place < places.size(); place++) {
            String literal = literals.get(places.get(place));
            literal = compared.contains(place) ? Literals.uncast(literal) : literal;
            text.append(' ')
                    .append(literal.equals("NULL") && selected.contains(place) ? "CAST(NULL AS VARCHAR)" : literal)
                    .append(' ')
                    .append(pieces.get(place + 1));
            if (text.length() > Wire.LONGEST_MESSAGE_BYTES) {
                throw new Refusal(
                        "54000", "The statement is too long with its parameters", "Send fewer or smaller values.");
            }
        }
        return text.toString();
    }

    private static boolean isOpen(int oid) {
        return oid == 0 || oid == UNKNOWN_OID;
    }

    private static Map<String, PgType> casts() {
        Map<String, PgType> casts = new HashMap<>();
        for (PgType type : PgType.all()) {
            String suffix = type.array() ? "[]" : "";
            casts.put(type.element().name() + suffix, type);
            casts.put(type.spelling(), type);
            if (type.base() == PgType.Base.INT4 || type.base() == PgType.Base.FLOAT8) {
                casts.put((type.base() == PgType.Base.INT4 ? "int" : "double") + suffix, type);
            }
        }
        return Map.copyOf(casts);
    }
}

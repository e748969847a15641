package io.streamhouse.sql.kql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The functions and signs that are a {@link Signature} each, read from the files beside this class. */
final class Registry {
    static final Registry SCALARS = new Registry("conversions", "numbers", "strings", "times", "dynamic");
    static final Registry AGGREGATES = new Registry("aggregates");

    private final Map<String, List<Signature>> signatures = new HashMap<>();

    private Registry(String... files) {
        for (String file : files) {
            try (InputStream input = requireNonNull(Registry.class.getResourceAsStream(file + ".txt"))) {
                new String(input.readAllBytes(), UTF_8)
                        .replaceAll("\n +", " ")
                        .lines()
                        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                        .map(Signature::parse)
                        .forEach(each -> each.names()
                                .forEach(name -> signatures
                                        .computeIfAbsent(name, key -> new ArrayList<>())
                                        .add(each)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static Value call(String name, Value... arguments) {
        return call(name, List.of(arguments));
    }

    static Value call(String name, List<Value> arguments) {
        return SCALARS.choose(name, arguments).apply(arguments, Value::of);
    }

    /** Without signs, and without the names in angle brackets, which are for our own use. */
    Set<String> names() {
        return signatures.keySet().stream()
                .filter(name -> Character.isLetter(name.charAt(0)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    List<Signature> forms(String name) {
        return signatures.getOrDefault(name, List.of());
    }

    /** The nearest form, or of several the first. */
    Signature choose(String name, List<Value> arguments) {
        Signature best = null;
        int least = Signature.NO_FIT;
        for (Signature form : forms(name)) {
            int distance = form.distance(arguments);
            if (distance < least) {
                best = form;
                least = distance;
            }
        }
        if (best == null) {
            throw Problem.invalid(
                    name.replaceFirst("^<(\\w+)>$", "$1") + " cannot take "
                            + arguments.stream()
                                    .limit(10)
                                    .map(each -> each.type().toString())
                                    .collect(Collectors.joining(", ", "(", ")")),
                    "It takes " + forms(name).stream().map(Signature::shown).collect(Collectors.joining(" or ")) + ".");
        }
        return best;
    }
}

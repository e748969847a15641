package io.streamhouse.sql.kql;

import java.util.List;

/** The functions that take URLs and IPv4 addresses apart. */
final class Addresses {
    private static final List<String> PRIVATE = List.of("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16");

    private Addresses() {}

    static Value url(List<Value> arguments) {
        Value parts = Registry.call("<url>", Calls.counted(arguments, 1, 1));
        return Registry.call("<url>", parts, Registry.call("<query>", Value.of(Type.STRING, "$1['Query']", parts)));
    }

    static Value query(List<Value> arguments) {
        return Value.of(
                Type.DYNAMIC,
                "json_object('Query Parameters', $1)",
                Registry.call("<query>", Calls.counted(arguments, 1, 1)));
    }

    static Value number(List<Value> arguments) {
        return Value.of(
                Type.LONG,
                "($1[1] >> (32 - $1[2])) << (32 - $1[2])",
                address(Calls.counted(arguments, 1, 1).get(0)));
    }

    static Value isInRange(List<Value> arguments) {
        return Value.of(
                Type.BOOL,
                "$1[2] >= $2[2] AND xor($1[1], $2[1]) >> (32 - $2[2]) = 0",
                Calls.counted(arguments, 2, 2).stream().map(Addresses::address).toList());
    }

    /** By the shortest of the prefixes. */
    static Value isMatch(List<Value> arguments) {
        Value prefix = Calls.counted(arguments, 2, 3).size() > 2
                ? Conversions.require(Type.LONG, arguments.get(2))
                : Value.of(32);
        return Value.of(
                Type.BOOL,
                "xor($1[1], $2[1]) >> (32 - least($1[2], $2[2], $3)) = 0",
                address(arguments.get(0)),
                address(arguments.get(1)),
                prefix);
    }

    static Value isPrivate(List<Value> arguments) {
        Value address = Calls.counted(arguments, 1, 1).get(0);
        return Predicates.joined(
                "OR",
                PRIVATE.stream()
                        .map(range -> isInRange(List.of(address, Value.of(range))))
                        .toList());
    }

    private static Value address(Value text) {
        return Registry.call("<ipv4>", text);
    }
}

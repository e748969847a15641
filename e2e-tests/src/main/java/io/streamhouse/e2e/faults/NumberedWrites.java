package io.streamhouse.e2e.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The writes to one native table or stream, each of {@link #PARTS} rows. None is sent twice, so one that was acknowledged must be
 * there once, and any other once or not at all.
 */
final class NumberedWrites {
    static final int PARTS = 3;

    record Row(long number, long part) {}

    /** A query, and the number of acknowledged writes that it must find. */
    record Census(String query, long acknowledged) {
        /** What is wrong with its answer, if anything. */
        Optional<String> judge(List<Long> answer) {
            long rows = answer.get(0);
            if (rows != answer.get(1)) {
                return Optional.of("repeated: " + rows + " rows, of which " + answer.get(1) + " differ");
            } else if (rows != answer.get(2) * PARTS) {
                return Optional.of("torn: " + rows + " rows of " + answer.get(2) + " writes");
            } else if (answer.get(3) != acknowledged * PARTS) {
                return Optional.of("lost: " + answer.get(3) + " rows of " + acknowledged + " acknowledged writes");
            }
            return Optional.empty();
        }
    }

    private final String table;
    private final List<Long> sentNanos = new ArrayList<>();
    private final SortedSet<Integer> inDoubt = new TreeSet<>();

    NumberedWrites(String table) {
        this.table = table;
    }

    String table() {
        return table;
    }

    /** Gives the next number to a write that is about to be sent. */
    synchronized int begin() {
        inDoubt.add(sentNanos.size());
        sentNanos.add(System.nanoTime());
        return sentNanos.size() - 1;
    }

    String statement(int number) {
        return IntStream.range(0, PARTS)
                .mapToObj(part -> "(" + number + ", " + part + ")")
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    }

    synchronized void acknowledge(int number) {
        inDoubt.remove(number);
    }

    synchronized long sentNanos(long number) {
        return sentNanos.get((int) number);
    }

    synchronized int acknowledged() {
        return sentNanos.size() - inDoubt.size();
    }

    synchronized Census census() {
        String doubted = Stream.concat(Stream.of(-1), inDoubt.stream())
                .map(String::valueOf)
                .collect(Collectors.joining(","));
        return new Census(
                "SELECT count(*), count(DISTINCT n * " + PARTS + " + part), count(DISTINCT n), count(*) FILTER (n < "
                        + sentNanos.size() + " AND NOT list_contains([" + doubted + "], n)) FROM " + table,
                acknowledged());
    }

    /** The rows that there must be, given which of the writes in doubt have left a trace. */
    synchronized List<Row> expected(List<Row> found) {
        Set<Long> present = found.stream().map(Row::number).collect(Collectors.toSet());
        return IntStream.range(0, sentNanos.size())
                .filter(number -> !inDoubt.contains(number) || present.contains((long) number))
                .boxed()
                .flatMap(number -> IntStream.range(0, PARTS).mapToObj(part -> new Row(number, part)))
                .toList();
    }
}

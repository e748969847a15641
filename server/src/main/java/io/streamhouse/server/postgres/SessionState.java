package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.read.Moments;
import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection's settings and its transaction block, with the statements that change them. Blocks only read. */
final class SessionState implements AutoCloseable {
    private static final Pattern LEVEL = Pattern.compile("isolation level (" + Variables.LEVELS + ")");
    private static final Pattern MODES =
            Pattern.compile("(?:(?:" + LEVEL + "|read only|read write|(?:not )?deferrable)[, ]*+){0,4}");
    private static final int MOST_SAVEPOINTS = 1_000;

    /** A point to roll back to. The start of the block has no name. */
    private record Savepoint(String name, Variables now, Variables lasting) {}

    private final Catalog catalog;
    private final Moments moments;
    private final Variables initial;
    private final List<Savepoint> block = new ArrayList<>();
    private Variables now;
    /** Without what SET LOCAL did. */
    private Variables lasting;

    private String isolation = "";
    private boolean failed;
    private boolean hasRead;
    private @Nullable String moment;

    SessionState(Catalog catalog, Variables initial) {
        this.catalog = catalog;
        moments = catalog.moments();
        this.initial = initial;
        now = initial;
        lasting = initial;
    }

    Catalog catalog() {
        return catalog;
    }

    Variables variables() {
        return now;
    }

    boolean inBlock() {
        return !block.isEmpty();
    }

    /** As ReadyForQuery gives it. */
    char status() {
        return failed ? 'E' : inBlock() ? 'T' : 'I';
    }

    void fail() {
        failed = inBlock();
    }

    void requireUsable() {
        if (failed) {
            throw new Refusal(
                    "25P02", "The transaction has failed, so statements are ignored until it ends", "Run ROLLBACK.");
        }
    }

    void requireWritable() {
        if (inBlock()) {
            throw new Refusal(
                    "25001",
                    "A write cannot run inside a transaction block, because it could not be rolled back",
                    "Turn autocommit on, or leave out BEGIN. Each statement is a transaction of its own.");
        }
        if (now.get(Variables.READ_ONLY).matches("(?i)on|true")) {
            throw new Refusal("25006", "The session is read-only", "Run SET " + Variables.READ_ONLY + " = off.");
        }
    }

    /** The session to read in. The first query of a repeatable block fixes its moment. */
    Session reading() {
        hasRead = true;
        if (inBlock() && moment == null && !isolation.startsWith("read ")) {
            moment = moments.hold(now.session().principal());
        }
        return moment == null ? now.session() : now.session().withMoment(moment);
    }

    /** Takes over what a statement made of the session. What has been seen stays seen, even after a rollback. */
    void adopt(Session changed) {
        Session own = changed.withMoment(now.session().moment());
        boolean local = !now.equals(lasting);
        now = now.with(own);
        lasting = local ? lasting.with(lasting.session().withSeen(own.seen())) : now;
    }

    String show(String name) {
        return switch (name) {
            case "transaction_isolation" -> inBlock() ? isolation : now.get(Variables.ISOLATION);
            case "transaction_read_only" -> inBlock() ? "on" : now.get(Variables.READ_ONLY);
            default -> now.get(name);
        };
    }

    /** Runs the statement if it is about the session, and gives its tag; otherwise null. */
    @Nullable
    String run(Words words) {
        String verb = words.word(0);
        int rest = words.are(1, "work") || words.are(1, "transaction") ? 2 : 1;
        if (verb.equals("rollback") && words.are(rest, "to")) {
            Savepoint point = block.get(dropAfter(words, 1));
            restore(point.now(), point.lasting());
            failed = false;
            return "ROLLBACK";
        }
        if (Set.of("commit", "end", "rollback", "abort").contains(verb)) {
            if (words.size() > rest) {
                throw Refusal.unsupported("This form of " + verb.toUpperCase(Locale.ROOT), "Write COMMIT or ROLLBACK.");
            }
            return end(!failed && (verb.equals("commit") || verb.equals("end")));
        }
        requireUsable();
        switch (verb) {
            case "begin", "start" -> begin(modes(words, rest));
            case "savepoint" -> save(words);
            case "release" -> block.remove(dropAfter(words, 1));
            case "set" -> set(words);
            case "reset" -> reset(words.are(1, "time", "zone") ? "timezone" : words.rest(1));
            default -> {
                return null;
            }
        }
        return verb.equals("start") ? "START TRANSACTION" : verb.toUpperCase(Locale.ROOT);
    }

    void reset(String name) {
        if (name.equalsIgnoreCase("all")) {
            restore(initial, initial);
        } else {
            String value = initial.get(name);
            assign(name, value.isEmpty() ? null : value, false);
        }
    }

    private void begin(String modes) {
        if (!inBlock()) {
            block.add(new Savepoint("", now, lasting));
            isolation = now.get(Variables.ISOLATION).toLowerCase(Locale.ROOT);
            hasRead = false;
        }
        isolate(modes);
    }

    private void isolate(String modes) {
        Matcher level = LEVEL.matcher(modes);
        if (level.find() && inBlock()) {
            if (hasRead && !level.group(1).equals(isolation)) {
                throw new Refusal(
                        "25001",
                        "The isolation level must be set before the first query",
                        "Write BEGIN ISOLATION LEVEL REPEATABLE READ.");
            }
            isolation = level.group(1);
        }
    }

    private String end(boolean commit) {
        Variables after = commit || !inBlock() ? lasting : block.get(0).lasting();
        restore(after, after);
        block.clear();
        failed = false;
        close();
        return commit ? "COMMIT" : "ROLLBACK";
    }

    private void restore(Variables current, Variables kept) {
        Map<Long, Long> seen = now.session().seen();
        now = current.with(current.session().withSeen(seen));
        lasting = kept.with(kept.session().withSeen(seen));
    }

    private void save(Words words) {
        if (!inBlock()) {
            throw new Refusal("25P01", "SAVEPOINT needs a transaction block", "Run BEGIN first.");
        }
        if (words.size() != 2
                || words.get(1).value().isEmpty()
                || words.get(1).value().length() > 256) {
            throw new Refusal("42601", "SAVEPOINT needs a short name", "Write SAVEPOINT name.");
        }
        // Drivers that set one before each statement use a single name, and release none.
        if (block.size() > MOST_SAVEPOINTS) {
            block.remove(1);
        }
        block.add(new Savepoint(words.get(1).value(), now, lasting));
    }

    /** Drops the savepoints after the one that the statement names last, and gives its place. */
    private int dropAfter(Words words, int lowest) {
        String name = words.get(words.size() - 1).value();
        for (int place = block.size() - 1; place >= lowest; place--) {
            if (block.get(place).name().equalsIgnoreCase(name)) {
                block.subList(place + 1, block.size()).clear();
                return place;
            }
        }
        throw new Refusal("3B001", "There is no such savepoint", "SAVEPOINT sets one, inside a transaction block.");
    }

    private void set(Words words) {
        boolean local = words.are(1, "local");
        int at = local || words.are(1, "session") ? 2 : 1;
        if (words.are(at, "transaction")) {
            isolate(modes(words, at + 1));
        } else if (words.are(at, "characteristics", "as", "transaction")) {
            String modes = modes(words, at + 3);
            Matcher level = LEVEL.matcher(modes);
            if (level.find()) {
                assign(Variables.ISOLATION, level.group(1), false);
            }
            if (modes.contains("read only") || modes.contains("read write")) {
                assign(Variables.READ_ONLY, modes.contains("read only") ? "on" : "off", false);
            }
        } else {
            boolean zone = words.are(at, "time", "zone");
            boolean signed = words.are(at + 1, "=") || words.are(at + 1, "to");
            int value = at + (zone || signed ? 2 : 1);
            if (value >= words.size()
                    || words.get(words.size() - 1).kind() == Kind.UNTERMINATED
                    || !(zone || signed || words.are(at, "names") || words.are(at, "schema"))) {
                throw new Refusal("42601", "SET needs a name and a value", "Write SET schema = 'shop'.");
            }
            String name = zone
                    ? "timezone"
                    : words.are(at, "names") ? "client_encoding" : words.get(at).value();
            assign(name, words.are(value, "default") ? null : words.rest(value), local);
        }
    }

    private void assign(String name, @Nullable String value, boolean local) {
        Variables next = now.with(name, value);
        lasting = local ? lasting : lasting.with(name, value);
        now = local && !inBlock() ? now : next;
    }

    private static String modes(Words words, int from) {
        String modes = words.rest(from).toLowerCase(Locale.ROOT);
        if (!MODES.matcher(modes).matches()) {
            throw new Refusal(
                    "42601",
                    "That is not a mode of a transaction",
                    "Write ISOLATION LEVEL REPEATABLE READ, or READ ONLY.");
        }
        return modes;
    }

    /** Lets go of the block's moment. */
    @Override
    public void close() {
        if (moment != null) {
            moments.release(now.session().principal(), moment);
            moment = null;
        }
    }
}

package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.server.tables.StreamAccess;
import io.streamhouse.server.tables.Streams;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says which stream a key names. Keys differ by any byte, which the names of tables do not. Safe to share between threads. */
final class Keys {
    private static final String SCHEMA = "redis";
    private static final int LONGEST_KEY = 1024;
    private static final int LONGEST_STEM = 200;

    /** The tables of a workspace by key, while the catalog has these. */
    private record Index(Map<Long, TableRecord> source, Map<String, Table> tables) {}

    private final Streams streams;
    private final Map<String, Index> indexes = new ConcurrentHashMap<>();
    private final Object creating = new Object();

    Keys(Streams streams) {
        this.streams = streams;
    }

    /** Null if the key names nothing that the principal may know of. */
    @Nullable
    StreamAccess find(Session session, String key) {
        Table table = visible(session, key);
        if (table == null) {
            return null;
        }
        if (!isStream(table)) {
            throw new RedisError("WRONGTYPE", "Operation against a key holding the wrong kind of value");
        }
        try {
            return streams.open(session, reference(table));
        } catch (StreamhouseException e) {
            if (e.code() == ErrorCode.TABLE_NOT_FOUND) {
                return null;
            }
            throw e;
        }
    }

    /** Those of streams, in order. */
    List<String> all(Session session) {
        Rights rights = rights(session);
        return index(session).entrySet().stream()
                .filter(each -> isStream(each.getValue()) && rights.sees(each.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    boolean exists(Session session, String key) {
        Table table = visible(session, key);
        return table != null && isStream(table);
    }

    private @Nullable Table visible(Session session, String key) {
        Rights rights = rights(session);
        Table table = index(session).get(key);
        if (table != null && !rights.sees(table)) {
            streams.catalog()
                    .guard()
                    .noteHidden(session.principal(), table.name().toString());
            return null;
        }
        return table;
    }

    private Rights rights(Session session) {
        return streams.catalog().guard().rights(session.principal());
    }

    StreamAccess findOrCreate(Session session, String key) {
        if (key.length() > LONGEST_KEY) {
            throw new RedisError("a key has at most " + LONGEST_KEY + " bytes");
        }
        synchronized (creating) {
            StreamAccess found = find(session, key);
            if (found != null) {
                return found;
            }
            if (index(session).containsKey(key)) {
                // Only a user who could create it may learn that it is taken.
                streams.requireCreate(session, schemaOf(session, key));
                throw streams.catalog()
                        .guard()
                        .refusal(
                                session.principal(),
                                "create stream",
                                new String(key.getBytes(ISO_8859_1), UTF_8),
                                new StreamhouseException(
                                        ErrorCode.PERMISSION_DENIED,
                                        session.principal().name() + " may not create a stream with that key",
                                        "Choose another key, or ask an administrator."));
            }
            TableReference name = newName(session, key);
            streams.create(session, name, key);
            return streams.open(session, name);
        }
    }

    /** Says whether there was such a stream. */
    boolean delete(Session session, String key) {
        StreamAccess stream = find(session, key);
        if (stream != null) {
            streams.drop(session, reference(stream.table()));
        }
        return stream != null;
    }

    private TableReference newName(Session session, String key) {
        Image image = streams.catalog().store().image();
        String workspace = session.principal().workspace();
        String text = new String(key.getBytes(ISO_8859_1), UTF_8);
        Predicate<TableReference> usable = name -> stem(name.table()).equals(name.table())
                && !name.table().isBlank()
                && image.tablesIn(workspace)
                        .noneMatch(table -> table.name().schema().equalsIgnoreCase(name.schema())
                                && table.name().table().equalsIgnoreCase(name.table()));
        List<TableReference> choices = new ArrayList<>();
        String schema = schemaOf(session, key);
        if (!schema.equals(SCHEMA)) {
            choices.add(new TableReference(schema, text.substring(schema.length() + 1)));
        }
        choices.add(new TableReference(SCHEMA, text));
        return choices.stream()
                .filter(usable)
                .findFirst()
                .orElseGet(() -> new TableReference(
                        SCHEMA, stem(text) + "_" + UUID.randomUUID().toString().substring(0, 8)));
    }

    /** The native schema that the key begins with, or else the protocol's own. */
    private String schemaOf(Session session, String key) {
        String[] parts = key.split("\\.", 2);
        return streams.catalog()
                .store()
                .image()
                .source(session.principal().workspace(), parts[0])
                .filter(schema ->
                        parts.length == 2 && schema.isNative() && schema.name().equals(parts[0]))
                .map(SourceRecord::name)
                .orElse(SCHEMA);
    }

    /** As much of a text as a table's name can have. */
    private static String stem(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_STEM)).replaceAll("[\\p{Cc}\\p{Cs}$\\x{FFFD}]", "_");
    }

    private Map<String, Table> index(Session session) {
        Image image = streams.catalog().store().image();
        String workspace = session.principal().workspace();
        Index index = indexes.get(workspace);
        if (index == null || !index.source().equals(image.tables())) {
            Map<String, Table> tables = new HashMap<>();
            image.tablesIn(workspace)
                    .filter(table -> table.state() != Table.State.COPYING)
                    .forEach(table -> {
                        StreamRules rules = isStream(table) ? NativeTables.streamRules(image, table.id()) : null;
                        TableName name = table.name();
                        if (rules != null && rules.redisKey() != null) {
                            tables.put(rules.redisKey(), table);
                        } else {
                            tables.putIfAbsent(
                                    Arguments.bytesOf(
                                            name.schema().equals(SCHEMA)
                                                    ? name.table()
                                                    : name.schema() + "." + name.table()),
                                    table);
                        }
                    });
            index = new Index(image.tables(), tables);
            indexes.put(workspace, index);
        }
        return index.tables();
    }

    private static boolean isStream(Table table) {
        Generation generation = table.generation();
        return generation != null && generation.schema().isStream();
    }

    private static TableReference reference(Table table) {
        return new TableReference(table.name().schema(), table.name().table());
    }
}

package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which objects need which tables and objects. */
public final class Dependencies {
    private Dependencies() {}

    /** The ids of the tables and objects that go with a source or a native schema. */
    public static Set<Long> contents(Image image, SourceRecord source) {
        return Stream.concat(
                        image.tablesOf(source.id()).stream()
                                .map(each -> each.table().id()),
                        inSchema(image, source).map(ContinuousObject::id))
                .collect(Collectors.toSet());
    }

    static Stream<ContinuousObject> inSchema(Image image, SourceRecord source) {
        return image.objects().values().stream()
                .filter(object -> object.workspace().equals(source.workspace())
                        && source.name().equalsIgnoreCase(object.schema()));
    }

    /** The objects that need any of these, directly or not. Each comes before those that it needs. */
    public static List<ContinuousObject> dependents(Image image, Set<Long> ids) {
        // An object is younger than all that it needs.
        Set<Long> going = new HashSet<>(ids);
        Set<Long> found = new HashSet<>();
        List<ContinuousObject> byAge = image.objects().values().stream()
                .sorted(Comparator.comparingLong(ContinuousObject::id))
                .toList();
        for (ContinuousObject object : byAge) {
            if (going.stream().anyMatch(object::needs)) {
                found.add(object.id());
                going.add(object.id());
                if (object.kind().keepsTarget() && object.ready()) {
                    going.add(object.target());
                }
            }
        }
        return byAge.stream()
                .filter(object -> found.contains(object.id()))
                .sorted(Comparator.comparingLong(ContinuousObject::id).reversed())
                .toList();
    }

    /** Refuses to drop what others need. */
    public static void requireUnused(Image image, Set<Long> ids, String what) {
        List<ContinuousObject> dependents = dependents(image, ids);
        if (!dependents.isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.HAS_DEPENDENTS,
                    what + " cannot be dropped: " + describe(dependents),
                    "Add CASCADE to drop them too. sys.dependencies lists what needs what.");
        }
    }

    /** Refuses to change a table in a way that would break the definitions over it. */
    public static void requireUnread(Image image, long tableId, String what) {
        Optional<ContinuousObject> reader = image.objects().values().stream()
                .filter(object -> object.needs(tableId))
                .min(Comparator.comparingLong(ContinuousObject::id));
        if (reader.isPresent()) {
            throw new StreamhouseException(
                    ErrorCode.HAS_DEPENDENTS,
                    what + ": " + describe(List.of(reader.get())),
                    "Drop that first, and create it again afterwards. sys.dependencies lists what needs what.");
        }
    }

    private static String describe(List<ContinuousObject> dependents) {
        int others = dependents.size() - 1;
        return "the " + dependents.get(others) + (others == 0 ? " depends" : " and " + others + " more depend")
                + " on it";
    }
}

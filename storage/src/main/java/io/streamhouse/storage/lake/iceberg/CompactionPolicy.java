package io.streamhouse.storage.lake.iceberg;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses files to rewrite, within one partition at a time.
 *
 * <p>Files are merged only when none makes up more than a third of the result, so each rewrite of a row triples the size
 * of its file and a row is rewritten a logarithmic number of times. A file is also rewritten once an eighth of it is
 * deleted, which costs at most seven rows for each one changed.
 */
final class CompactionPolicy {
    private static final int MIN_MERGED_FILES = 6;
    private static final int MAX_MERGED_FILES = 16;
    private static final int GROWTH = 3;
    private static final int WARM_DELETED_ONE_IN = 8;
    private static final int COLD_DELETED_ONE_IN = 32;
    private static final int MAX_GROUP_FULL_FILES = 4;

    /** Up to this many times {@link IcebergLimits#smallBytes}, a cold snapshot's files are always merged and clean. */
    private static final int COLD_SMALL_FACTOR = 32;

    private final IcebergLimits limits;

    CompactionPolicy(IcebergLimits limits) {
        this.limits = limits;
    }

    /** Groups of files, each to be merged. Small files come first, since every commit pays for their number. */
    List<List<LiveFile>> planWarm(List<LiveFile> files) {
        Collection<List<LiveFile>> partitions = partitions(files);
        List<List<LiveFile>> merges =
                withinBudget(partitions.stream().map(each -> merge(each, MIN_MERGED_FILES, GROWTH)));
        return merges.isEmpty() ? withinBudget(partitions.stream().map(this::mostDeleted)) : merges;
    }

    /** Groups that leave few files with few deletes, and none that is misplaced. */
    List<List<LiveFile>> planCold(List<LiveFile> files, Predicate<LiveFile> misplaced) {
        List<List<LiveFile>> groups = new ArrayList<>();
        for (List<LiveFile> partition : partitions(files)) {
            Predicate<LiveFile> due = misplaced.or(file ->
                    file.deletedRows() * COLD_DELETED_ONE_IN >= file.data().recordCount()
                            || (file.deletedRows() > 0 && isColdSmall(file)));
            List<LiveFile> mergeable = merge(partition, 2, 2);
            List<LiveFile> chosen = partition.stream()
                    .filter(file -> due.test(file) || isColdSmall(file) || mergeable.contains(file))
                    .toList();
            for (int from = 0; from < chosen.size(); ) {
                List<LiveFile> group = bounded(chosen.subList(from, chosen.size()));
                from += group.size();
                if (group.size() > 1 || due.test(group.get(0))) {
                    groups.add(group);
                }
            }
        }
        return groups;
    }

    private boolean isColdSmall(LiveFile file) {
        return file.data().fileSizeInBytes() <= limits.smallBytes() * COLD_SMALL_FACTOR;
    }

    /** The most of the smallest files that merge into one {@code growth} times the size of any of them. */
    private List<LiveFile> merge(List<LiveFile> ascending, int minFiles, int growth) {
        List<LiveFile> candidates =
                bounded(ascending.stream().filter(this::canGrow).toList());
        long total = 0;
        int taken = 0;
        for (int count = 1; count <= candidates.size(); count++) {
            long weight = Math.max(candidates.get(count - 1).liveBytes(), limits.smallBytes());
            total += weight;
            if (count >= minFiles && weight * growth <= total) {
                taken = count;
            }
        }
        return candidates.subList(0, taken);
    }

    /** The smallest much-deleted file, and with it the yet smaller ones, which hold the rows that it has lost. */
    private List<LiveFile> mostDeleted(List<LiveFile> ascending) {
        for (LiveFile file : ascending) {
            long deadBytes = file.data().fileSizeInBytes() - file.liveBytes();
            if (file.deletedRows() * WARM_DELETED_ONE_IN >= file.data().recordCount()
                    && deadBytes >= limits.smallBytes()) {
                List<LiveFile> group = new ArrayList<>(List.of(file));
                ascending.subList(0, ascending.indexOf(file)).stream()
                        .filter(this::canGrow)
                        .forEach(group::add);
                return bounded(group);
            }
        }
        return List.of();
    }

    private boolean canGrow(LiveFile file) {
        return file.liveBytes() < limits.fileBytes() / 2;
    }

    /** As many of the first files as one merge takes; it holds a row group of each in memory. */
    private List<LiveFile> bounded(List<LiveFile> files) {
        long bytes = 0;
        int count = 0;
        while (count < Math.min(files.size(), MAX_MERGED_FILES) && bytes < MAX_GROUP_FULL_FILES * limits.fileBytes()) {
            bytes += files.get(count++).liveBytes();
        }
        return files.subList(0, count);
    }

    private List<List<LiveFile>> withinBudget(Stream<List<LiveFile>> groups) {
        List<List<LiveFile>> taken = new ArrayList<>();
        long bytes = 0;
        for (List<LiveFile> group : groups.filter(each -> !each.isEmpty()).toList()) {
            if (bytes < limits.fileBytes()) {
                taken.add(group);
                bytes += group.stream().mapToLong(LiveFile::liveBytes).sum();
            }
        }
        return taken;
    }

    /** Each partition's files, smallest first. */
    private static Collection<List<LiveFile>> partitions(List<LiveFile> files) {
        Map<Optional<Object>, List<LiveFile>> partitions = new LinkedHashMap<>();
        for (LiveFile file : files.stream()
                .sorted(Comparator.comparingLong(LiveFile::liveBytes))
                .toList()) {
            Object value = file.data().partition().size() == 0
                    ? null
                    : file.data().partition().get(0, Object.class);
            partitions
                    .computeIfAbsent(Optional.ofNullable(value), absent -> new ArrayList<>())
                    .add(file);
        }
        return partitions.values();
    }
}

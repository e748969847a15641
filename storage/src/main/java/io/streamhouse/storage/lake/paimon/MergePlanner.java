package io.streamhouse.storage.lake.paimon;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Picks the files to merge, each group within one partition. With deletion vectors any files can be merged, whatever
 * their age, so they are merged by size: several of one size class make one of the next.
 */
final class MergePlanner {
    private static final int CLASS_RATIO = 4;
    private static final int FILES_PER_CLASS = 5;
    /** A merge holds a row group of each file in memory. */
    private static final int MAX_GROUP_FILES = 16;

    private static final int MAX_GROUP_OUTPUTS = 4;
    private static final int WORN_WARM = 8;
    private static final int WORN_COLD = 32;
    /** So many small files' worth is always rewritten for the cold tier. */
    private static final int CHEAP_FILES = 32;

    private final PaimonLimits limits;

    MergePlanner(PaimonLimits limits) {
        this.limits = limits;
    }

    /** About one full file's worth at most, so that the next small files do not wait long. */
    List<List<LiveFile>> warm(List<LiveFile> files) {
        List<List<LiveFile>> groups = new ArrayList<>();
        for (List<LiveFile> partition : bySize(files)) {
            List<LiveFile> crowded = crowdedClass(partition);
            List<LiveFile> chosen = crowded.isEmpty() ? wornWithSmaller(partition) : crowded;
            split(chosen).stream().findFirst().ifPresent(groups::add);
        }
        groups.sort(Comparator.comparingLong(MergePlanner::liveBytes));
        int count = 0;
        for (long bytes = 0; count < groups.size() && bytes < limits.fileBytes(); count++) {
            bytes += liveBytes(groups.get(count));
        }
        return groups.subList(0, count);
    }

    /** Leaves a large file with few deleted rows alone, unless it is in the wrong place. */
    List<List<LiveFile>> cold(List<LiveFile> files, Predicate<LiveFile> inPlace) {
        long cheapBytes = CHEAP_FILES * limits.smallBytes();
        Predicate<LiveFile> due = inPlace.negate()
                .or(file -> isWorn(file, WORN_COLD)
                        || (file.deletedRows() > 0 && file.meta().fileSize() <= cheapBytes));
        List<List<LiveFile>> groups = new ArrayList<>();
        for (List<LiveFile> partition : bySize(files)) {
            List<LiveFile> chosen = new ArrayList<>();
            long smallerBytes = 0;
            for (LiveFile file : partition) {
                // At the least it doubles, so a row is rewritten only so often.
                if (due.test(file) || (isShort(file) && file.liveBytes() <= Math.max(cheapBytes, smallerBytes))) {
                    chosen.add(file);
                    smallerBytes += file.liveBytes();
                }
            }
            // Neighbours together, so that the results of different groups overlap little.
            chosen.sort(Comparator.comparing(file -> file.span().first()));
            split(chosen).stream()
                    .filter(group -> group.size() > 1 || due.test(group.get(0)))
                    .forEach(groups::add);
        }
        return groups;
    }

    private List<LiveFile> crowdedClass(List<LiveFile> partition) {
        return partition.stream()
                .filter(this::isShort)
                .collect(Collectors.groupingBy(this::sizeClass, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(peers -> peers.size() >= FILES_PER_CLASS)
                .findFirst()
                .orElse(List.of());
    }

    /** The smaller files hold what became of the worn one's deleted rows. */
    private List<LiveFile> wornWithSmaller(List<LiveFile> partition) {
        for (int i = 0; i < partition.size(); i++) {
            LiveFile file = partition.get(i);
            if (isWorn(file, WORN_WARM) && file.meta().fileSize() - file.liveBytes() >= limits.smallBytes()) {
                return Stream.concat(
                                Stream.of(file), partition.stream().limit(i).filter(this::isShort))
                        .toList();
            }
        }
        return List.of();
    }

    private int sizeClass(LiveFile file) {
        int sizeClass = 0;
        for (long bytes = limits.smallBytes(); bytes < file.liveBytes(); bytes *= CLASS_RATIO) {
            sizeClass++;
        }
        return sizeClass;
    }

    private boolean isShort(LiveFile file) {
        return 2 * file.liveBytes() < limits.fileBytes();
    }

    private static boolean isWorn(LiveFile file, int oneIn) {
        return file.deletedRows() * oneIn >= file.meta().rowCount();
    }

    private List<List<LiveFile>> split(List<LiveFile> files) {
        List<List<LiveFile>> groups = new ArrayList<>();
        List<LiveFile> group = new ArrayList<>();
        for (LiveFile file : files) {
            if (group.size() == MAX_GROUP_FILES || liveBytes(group) >= MAX_GROUP_OUTPUTS * limits.fileBytes()) {
                group = new ArrayList<>();
            }
            if (group.isEmpty()) {
                groups.add(group);
            }
            group.add(file);
        }
        return groups;
    }

    private static long liveBytes(List<LiveFile> files) {
        return files.stream().mapToLong(LiveFile::liveBytes).sum();
    }

    private static Collection<List<LiveFile>> bySize(List<LiveFile> files) {
        return files.stream()
                .sorted(Comparator.comparingLong(LiveFile::liveBytes))
                .collect(Collectors.groupingBy(LiveFile::partition, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}

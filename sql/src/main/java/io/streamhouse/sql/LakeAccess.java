package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.file.FileCache;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.LakeReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the lake's part of a read plan. While the lake is out of reach it reads the same rows another way: from the
 * last snapshot that it fetched, or from none, with a longer tail.
 */
final class LakeAccess {
    /** The plan as it will be read, and its files, if it has a snapshot, with their local paths. */
    record Opened(ReadPlan plan, @Nullable LakeFiles files, List<Path> paths) {}

    private record Snapshot(LakeTarget target, LakeSnapshot snapshot) {}

    private record Fetched(LakeSnapshot snapshot, LakeFiles files) {}

    private static final Logger LOG = LoggerFactory.getLogger(LakeAccess.class);
    private static final long CACHE_BYTES = 128L << 20;
    /** After a failure a lake table is left alone for this long, so that not every query waits for it to time out. */
    private static final Duration REST = Duration.ofSeconds(15);

    private final LakeReader lake;
    private final FileCache cache;
    private final HotStore hot;
    private final Cache<Snapshot, LakeFiles> snapshots = Caffeine.newBuilder()
            .maximumWeight(CACHE_BYTES)
            .<Snapshot, LakeFiles>weigher((snapshot, files) -> files.weightBytes())
            .expireAfterAccess(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();
    private final Cache<LakeTarget, Fetched> lastFetched = Caffeine.newBuilder()
            .maximumWeight(CACHE_BYTES)
            .<LakeTarget, Fetched>weigher((target, fetched) -> fetched.files().weightBytes())
            .expireAfterAccess(Duration.ofDays(1))
            .executor(Runnable::run)
            .build();
    private final Cache<Snapshot, Boolean> failed =
            Caffeine.newBuilder().expireAfterWrite(REST).executor(Runnable::run).build();

    LakeAccess(LakeReader lake, FileCache cache, HotStore hot) {
        this.lake = lake;
        this.cache = cache;
        this.hot = hot;
    }

    /** The files stay until the resources are closed. */
    Opened open(ReadPlan plan, Resources resources) throws IOException {
        return open(plan.table().lake(), plan, resources);
    }

    /** The same, where the plan's snapshot is of another of the table's lake tables. */
    Opened open(LakeTarget target, ReadPlan plan, Resources resources) throws IOException {
        if (plan.lake() == null) {
            return new Opened(plan, null, List.of());
        }
        Snapshot wanted = new Snapshot(target, plan.lake());
        Optional<Opened> early = failed.getIfPresent(wanted) == null ? Optional.empty() : detour(plan, resources);
        if (early.isPresent()) {
            return early.get();
        }
        try {
            LakeFiles files = requireNonNull(snapshots.get(
                    wanted,
                    key -> new LakeFiles(
                            lake.scan(key.target(), key.snapshot()),
                            key.snapshot().schema())));
            Opened opened = leased(plan, files, resources);
            lastFetched.put(wanted.target(), new Fetched(wanted.snapshot(), files));
            return opened;
        } catch (StreamhouseException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            LOG.warn("The lake table of {} cannot be read: {}", plan.table().name(), StreamhouseException.describe(e));
            failed.put(wanted, true);
            Optional<Opened> other = detour(plan, resources);
            if (other.isEmpty()) {
                throw e;
            }
            return other.get();
        }
    }

    private Optional<Opened> detour(ReadPlan plan, Resources resources) {
        ReadPlan.Tail tail = plan.tail();
        if (tail == null) {
            return Optional.empty();
        }
        long logStart = hot.table(tail.generation()).startOffset();
        Fetched last = lastFetched.getIfPresent(plan.table().lake());
        TableCut cut = last == null ? null : last.snapshot().cut();
        // An older snapshot is not pinned, so only copies of its files can be relied on.
        if (last != null
                && cut != null
                && cut.generation() == tail.generation().id()
                && cut.offset() >= logStart
                && cut.offset() <= tail.to().offset()
                && cut.revision() <= tail.to().revision()
                && last.files().files().stream()
                        .noneMatch(file -> file.location().startsWith("/"))) {
            try {
                return Optional.of(leased(from(plan, tail, last.snapshot()), last.files(), resources));
            } catch (IOException e) {
                lastFetched.invalidate(plan.table().lake());
            }
        }
        return logStart == 0 ? Optional.of(new Opened(from(plan, tail, null), null, List.of())) : Optional.empty();
    }

    private Opened leased(ReadPlan plan, LakeFiles files, Resources resources) throws IOException {
        FileCache.Lease lease = cache.lease(files.files());
        resources.add(lease);
        return new Opened(plan, files, lease.paths());
    }

    private static ReadPlan from(ReadPlan plan, ReadPlan.Tail tail, @Nullable LakeSnapshot snapshot) {
        ReadPlan.Tail longer = new ReadPlan.Tail(
                tail.generation(), snapshot == null ? 0 : snapshot.cut().offset(), tail.to(), tail.position());
        return new ReadPlan(plan.table(), plan.schema(), plan.tier(), snapshot, longer, plan.asOfMicros());
    }
}

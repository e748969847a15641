package io.streamhouse.catalog.service;

import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.read.TierChoice;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a table another layout. Its rows are written to a successor of its lake table, with their commit times, and it is read from
 * the old one until they are there.
 */
final class LakeMoves {
    private LakeMoves() {}

    /** Returns the lake table that the table has from this edit on. */
    static LakeTarget toLayout(Edit edit, String workspace, Table table, LakeLayout layout) {
        LakeRecord present = edit.before().lakeOf(table);
        if (written(edit.before(), table).layout().equals(layout)) {
            return table.lake();
        }
        if (present.target().layout().equals(layout)) {
            edit.put(present.withSuccessor(0));
            return table.lake();
        }
        LakeTarget next = LakeTargets.create(edit, workspace, table.name(), layout);
        if (present.state() == null) {
            edit.put(present.retire());
            return next;
        }
        edit.put(present.withSuccessor(next.id()));
        return table.lake();
    }

    /** The lake table that the tiering service writes. */
    static LakeTarget written(Image image, Table table) {
        long successor = image.lakeOf(table).successor();
        return successor == 0 ? table.lake() : image.lake(successor).target();
    }

    /** For a live table with a successor, the rows that this starts with. */
    static @Nullable ReadPlan origin(Image image, Table table) {
        return image.lakeOf(table).successor() == 0 ? null : TierChoice.freshest(image, table);
    }

    /** Puts a successor that has its rows in the place of the lake table before it. */
    static void arrive(Edit edit, long lakeId) {
        Image image = edit.before();
        for (TableRecord record : image.tables().values()) {
            LakeRecord old = image.lakeOf(record.table());
            if (old.successor() == lakeId) {
                edit.put(old.retire());
                edit.put(record.withSettings(
                        record.options(),
                        record.table().slas(),
                        image.lake(lakeId).target()));
                edit.urgent();
            }
        }
    }

    /** Retires the lake tables that were made for a move or an erasure that has been given up. */
    static void retireAbandoned(Edit edit) {
        Image image = edit.before();
        Set<Long> wanted = new HashSet<>();
        for (TableRecord record : image.tables().values()) {
            wanted.add(record.table().lake().id());
            wanted.add(image.lakeOf(record.table()).successor());
            image.timeline(record.table().id()).volumes().forEach(volume -> wanted.add(volume.lakeId()));
        }
        wanted.add(image.holds().lakeId());
        image.lakes().values().stream()
                .filter(lake ->
                        !lake.retired() && !wanted.contains(lake.target().id()))
                .forEach(lake -> edit.put(lake.retire()));
    }
}

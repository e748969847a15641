package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Locations;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.util.UUID;

/** Finds a wrong place for lake files when it is named, rather than at the first commit. */
public final class WarehouseChecks {
    private WarehouseChecks() {}

    static void requireWritable(FileStore files, String location) {
        String probe = location + "/.streamhouse-" + UUID.randomUUID();
        try {
            files.replace(probe, new byte[0]);
            files.delete(probe);
        } catch (IOException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Files cannot be written at " + location + ": " + StreamhouseException.describe(e),
                    "Check the path and its permissions; for S3, the bucket and the s3 settings.",
                    e);
        }
    }

    /** Lake metadata names its files by their full paths, so a warehouse cannot move. */
    public static void requireUnmoved(Image image, String warehouse) {
        for (LakeRecord lake : image.lakes().values()) {
            LakeState state = lake.state();
            String location = state == null ? null : Locations.parse("warehouse", state.location());
            if (location != null
                    && !location.equals(warehouse + "/" + lake.target().folder())) {
                String before = location.substring(
                        0,
                        Math.max(0, location.length() - lake.target().folder().length() - 1));
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "This catalog's tables are in the warehouse " + before + ", not in " + warehouse,
                        "Put the files back there if they were moved, and set warehouse = " + before
                                + " in the configuration.");
            }
        }
    }
}

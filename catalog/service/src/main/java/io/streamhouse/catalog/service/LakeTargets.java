package io.streamhouse.catalog.service;

import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.TableName;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Locale;

/** Makes new lake tables. */
public final class LakeTargets {
    private static final int LONGEST_PART = 60;
    private static final SecureRandom RANDOM = new SecureRandom();

    private LakeTargets() {}

    public static LakeTarget create(Edit edit, String workspace, TableName name, LakeLayout layout) {
        long id = edit.nextId();
        // Ids start again in a new data directory, which may be given a warehouse that an older one filled.
        String unique = id + "-" + HexFormat.of().toHexDigits(RANDOM.nextInt());
        // Paimon's file system catalog knows a database by this ending.
        String schema = safe(name.schema()) + (layout.format() == LakeFormat.PAIMON ? ".db" : "");
        LakeTarget target =
                new LakeTarget(id, safe(workspace) + "/" + schema + "/" + safe(name.table()) + "-" + unique, layout);
        edit.put(LakeRecord.of(target));
        return target;
    }

    private static String safe(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
        return plain.substring(0, Math.min(plain.length(), LONGEST_PART));
    }
}

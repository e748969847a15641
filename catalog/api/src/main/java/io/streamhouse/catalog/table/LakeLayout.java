package io.streamhouse.catalog.table;

import org.jspecify.annotations.Nullable;

/**
 * How a table is kept in the lake.
 *
 * @param deletionVectors for Iceberg, format version 3 with deletion vectors instead of version 2
 * @param partitioning ignored while the table's schema does not {@linkplain Partitioning#fits fit} it
 * @param coldLocation a folder or {@code s3://} prefix for compacted files, under which each table has its own folder
 */
public record LakeLayout(
        LakeFormat format,
        boolean deletionVectors,
        @Nullable Partitioning partitioning,
        @Nullable String coldLocation) {
    public static final LakeLayout DEFAULT = new LakeLayout(LakeFormat.ICEBERG, false, null, null);
}

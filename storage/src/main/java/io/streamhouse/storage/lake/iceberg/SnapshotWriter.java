package io.streamhouse.storage.lake.iceberg;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.cut.TableCut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ScanTaskUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes the manifests and the manifest list of one snapshot. Iceberg's own snapshot producers read the table's manifests
 * back and validate against other writers on every commit; the only writer knows them already.
 *
 * <p>A manifest is carried over unless it loses a file or is small. The others are merged with the new files, so the
 * number of manifests follows the number of files, not of commits.
 */
final class SnapshotWriter {
    private static final int SMALL_MANIFEST_FILES = 32;
    private static final int MAX_MANIFEST_FILES = 256;
    private static final Set<Types.NestedField> REQUIRED_SINCE_V2 = Set.of(
            ManifestFile.MANIFEST_CONTENT,
            ManifestFile.SEQUENCE_NUMBER,
            ManifestFile.MIN_SEQUENCE_NUMBER,
            ManifestFile.ADDED_FILES_COUNT,
            ManifestFile.EXISTING_FILES_COUNT,
            ManifestFile.DELETED_FILES_COUNT,
            ManifestFile.ADDED_ROWS_COUNT,
            ManifestFile.EXISTING_ROWS_COUNT,
            ManifestFile.DELETED_ROWS_COUNT);
    private static final List<Types.NestedField> LIST_FIELDS =
            ManifestFile.schema().columns();
    private static final Schema V2_LIST = listSchema(LIST_FIELDS.indexOf(ManifestFile.FIRST_ROW_ID));
    private static final Schema V3_LIST = listSchema(LIST_FIELDS.size());

    private enum Status {
        ADDED,
        EXISTING,
        DELETED
    }

    private record Row(Status status, Manifests.Entry entry) {}

    private final Manifests manifests;
    private final TableMetadata metadata;
    private final Staging staging;
    private final String folder;
    private final long sequence;
    private final boolean rowLineage;
    private final List<ManifestFile> list = new ArrayList<>();
    private final SnapshotSummary.Builder changes = SnapshotSummary.builder();
    private long nextRowId;

    SnapshotWriter(Manifests manifests, TableMetadata metadata, Staging staging) {
        this.manifests = manifests;
        this.metadata = metadata;
        this.staging = staging;
        this.folder = metadata.location() + "/metadata";
        this.sequence = metadata.nextSequenceNumber();
        this.rowLineage = metadata.formatVersion() >= 3;
        this.nextRowId = metadata.nextRowId();
    }

    /**
     * The snapshot after the current one.
     *
     * @param rewrite whether it has the same rows in other files
     * @param removed which of the current snapshot's data and delete files it leaves out
     */
    Snapshot write(
            TableCut cut,
            boolean rewrite,
            List<DataFile> data,
            List<DeleteFile> deletes,
            Predicate<ContentFile<?>> removed)
            throws IOException {
        Snapshot parent = metadata.currentSnapshot();
        List<ManifestFile> old = parent == null ? List.of() : manifests.of(parent);
        boolean onlyAdds = !merge(old, ManifestContent.DATA, data, removed);
        onlyAdds &= !merge(old, ManifestContent.DELETES, deletes, removed) && deletes.isEmpty();

        ObjectNode json = Json.MAPPER
                .createObjectNode()
                .put("sequence-number", sequence)
                .put("snapshot-id", sequence)
                .put("timestamp-ms", Math.max(System.currentTimeMillis(), metadata.lastUpdatedMillis()))
                .put("manifest-list", writeList(parent))
                .put("schema-id", metadata.currentSchemaId());
        if (parent != null) {
            json.put("parent-snapshot-id", parent.snapshotId());
        }
        if (rowLineage) {
            json.put("first-row-id", metadata.nextRowId()).put("added-rows", nextRowId - metadata.nextRowId());
        }
        String change = data.isEmpty() ? DataOperations.DELETE : DataOperations.OVERWRITE;
        String operation = onlyAdds ? DataOperations.APPEND : change;
        ObjectNode summary = json.putObject("summary").put("operation", rewrite ? DataOperations.REPLACE : operation);
        changes.build().forEach(summary::put);
        totals().forEach((name, total) -> summary.put(name, total.toString()));
        SnapshotSummaries.of(cut).forEach(summary::put);
        return SnapshotParser.fromJson(json.toString());
    }

    /** Returns whether any file was removed. */
    private boolean merge(
            List<ManifestFile> old,
            ManifestContent content,
            List<? extends ContentFile<?>> added,
            Predicate<ContentFile<?>> removed)
            throws IOException {
        Map<Integer, List<Row>> rowsBySpec = new TreeMap<>();
        boolean anyRemoved = false;
        for (ManifestFile manifest : old) {
            if (manifest.content() != content) {
                continue;
            }
            List<Manifests.Entry> entries = manifests.entries(manifest);
            boolean losesFiles = entries.stream().anyMatch(entry -> removed.test(entry.file()));
            anyRemoved |= losesFiles;
            if (losesFiles || (!added.isEmpty() && entries.size() < SMALL_MANIFEST_FILES)) {
                for (Manifests.Entry entry : entries) {
                    rowsBySpec
                            .computeIfAbsent(manifest.partitionSpecId(), id -> new ArrayList<>())
                            .add(new Row(removed.test(entry.file()) ? Status.DELETED : Status.EXISTING, entry));
                }
            } else if (!entries.isEmpty()) {
                list.add(manifest);
            }
        }
        for (ContentFile<?> file : added) {
            rowsBySpec
                    .computeIfAbsent(file.specId(), id -> new ArrayList<>())
                    .add(new Row(Status.ADDED, new Manifests.Entry(file, sequence)));
        }
        for (Map.Entry<Integer, List<Row>> each : rowsBySpec.entrySet()) {
            // An earlier generation's spec may have lost its column, and can then no longer be written.
            if (each.getKey() == metadata.defaultSpecId()) {
                List<Row> rows = each.getValue();
                for (int from = 0; from < rows.size(); from += MAX_MANIFEST_FILES) {
                    writeManifest(content, rows.subList(from, Math.min(rows.size(), from + MAX_MANIFEST_FILES)));
                }
            } else if (each.getValue().stream().anyMatch(row -> row.status != Status.DELETED)) {
                throw new IllegalStateException("a file of an earlier generation is still live");
            }
        }
        return anyRemoved;
    }

    private void writeManifest(ManifestContent content, List<Row> rows) throws IOException {
        PartitionSpec spec = metadata.spec();
        StoreFileIO.Output output = staging.create(folder, "-m0.avro");
        ManifestFile manifest = content == ManifestContent.DATA
                ? fill(ManifestFiles.write(metadata.formatVersion(), spec, output, sequence), DataFile.class, rows)
                : fill(
                        ManifestFiles.writeDeleteManifest(metadata.formatVersion(), spec, output, sequence),
                        DeleteFile.class,
                        rows);
        // These are assigned as a manifest first enters a list.
        set(manifest, ManifestFile.SEQUENCE_NUMBER, sequence);
        if (manifest.minSequenceNumber() < 0) {
            set(manifest, ManifestFile.MIN_SEQUENCE_NUMBER, sequence);
        }
        if (rowLineage && content == ManifestContent.DATA) {
            set(manifest, ManifestFile.FIRST_ROW_ID, nextRowId);
        }
        List<Manifests.Entry> live = new ArrayList<>();
        for (Row row : rows) {
            if (rowLineage && row.status == Status.ADDED && row.entry.file() instanceof DataFile file) {
                live.add(new Manifests.Entry(
                        DataFiles.builder(spec)
                                .copy(file)
                                .withFirstRowId(nextRowId)
                                .build(),
                        sequence));
                nextRowId += file.recordCount();
            } else if (row.status != Status.DELETED) {
                live.add(row.entry);
            }
        }
        manifests.rememberEntries(manifest, live);
        list.add(manifest);
    }

    private <F extends ContentFile<F>> ManifestFile fill(ManifestWriter<F> writer, Class<F> kind, List<Row> rows)
            throws IOException {
        try (writer) {
            for (Row row : rows) {
                F file = kind.cast(row.entry.file());
                long added = row.entry.sequence();
                switch (row.status) {
                    case ADDED -> writer.add(file);
                    case EXISTING -> writer.existing(file, added, added, added);
                    case DELETED -> writer.delete(file, added, added);
                }
                count(row.status, file, kind == DataFile.class);
            }
        }
        return writer.toManifestFile();
    }

    private void count(Status status, ContentFile<?> file, boolean data) {
        if (status == Status.ADDED && data) {
            changes.addedFile(metadata.spec(), (DataFile) file);
        } else if (status == Status.ADDED) {
            changes.addedFile(metadata.spec(), (DeleteFile) file);
        } else if (status == Status.DELETED) {
            changes.deletedFile(metadata.spec(), file);
        }
    }

    private String writeList(@Nullable Snapshot parent) throws IOException {
        StoreFileIO.Output output = staging.create(folder + "/snap-" + sequence + "-" + UUID.randomUUID() + ".avro");
        InternalData.WriteBuilder builder = InternalData.write(FileFormat.AVRO, output)
                .schema(rowLineage ? V3_LIST : V2_LIST)
                .named("manifest_file")
                .meta("snapshot-id", Long.toString(sequence))
                .meta("parent-snapshot-id", parent == null ? "null" : Long.toString(parent.snapshotId()))
                .meta("sequence-number", Long.toString(sequence))
                .meta("format-version", Integer.toString(metadata.formatVersion()));
        if (rowLineage) {
            builder.meta("first-row-id", Long.toString(metadata.nextRowId()));
        }
        try (FileAppender<ManifestFile> appender = builder.build()) {
            appender.addAll(list);
        }
        manifests.rememberList(output.location(), list);
        return output.location();
    }

    private Map<String, Long> totals() {
        long[] files = new long[ManifestContent.values().length];
        long[] rows = new long[files.length];
        long bytes = 0;
        for (ManifestFile manifest : list) {
            for (Manifests.Entry entry : manifests.entries(manifest)) {
                files[manifest.content().id()]++;
                rows[manifest.content().id()] += entry.file().recordCount();
                bytes += ScanTaskUtil.contentSizeInBytes(entry.file());
            }
        }
        return new TreeMap<>(Map.of(
                SnapshotSummary.TOTAL_DATA_FILES_PROP, files[ManifestContent.DATA.id()],
                SnapshotSummary.TOTAL_RECORDS_PROP, rows[ManifestContent.DATA.id()],
                SnapshotSummary.TOTAL_DELETE_FILES_PROP, files[ManifestContent.DELETES.id()],
                SnapshotSummary.TOTAL_POS_DELETES_PROP, rows[ManifestContent.DELETES.id()],
                SnapshotSummary.TOTAL_EQ_DELETES_PROP, 0L,
                SnapshotSummary.TOTAL_FILE_SIZE_PROP, bytes));
    }

    private static void set(ManifestFile manifest, Types.NestedField field, long value) {
        ((StructLike) manifest).set(LIST_FIELDS.indexOf(field), value);
    }

    private static Schema listSchema(int fields) {
        return new Schema(LIST_FIELDS.stream()
                .limit(fields)
                .map(field -> REQUIRED_SINCE_V2.contains(field) ? field.asRequired() : field)
                .toList());
    }
}

package io.streamhouse.storage.lake;

import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.tiering.LakePointers;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What every {@link Lake} is built from.
 *
 * @param root an absolute path or an {@code s3://} prefix
 * @param scratch a local folder for files that need not outlive the process
 */
public record Warehouse(FileStore files, String root, LakePointers pointers, Path scratch) {
    /** The table's own folder. */
    public String folder(LakeTarget target) {
        return below(root, target);
    }

    /** The folder for the table's compacted files, which is its own unless it has a cold location. */
    public String coldFolder(LakeTarget target) {
        String cold = target.layout().coldLocation();
        return below(cold == null ? root : cold, target);
    }

    /** Both of them, which may be the same. */
    public List<String> folders(LakeTarget target) {
        return List.of(coldFolder(target), folder(target));
    }

    /** Deletes both of the table's folders. */
    public void deleteFolders(LakeTarget target) {
        try {
            files.deleteFolder(coldFolder(target));
            files.deleteFolder(folder(target));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The table's folder in a warehouse or a cold location. */
    public static String below(String parent, LakeTarget target) {
        // One spelling, the one that a listing gives back: a file under another would pass for an orphan.
        return parent.startsWith("/")
                ? Path.of(parent, target.folder()).normalize().toString()
                : parent.replaceAll("/+$", "") + "/" + target.folder();
    }
}

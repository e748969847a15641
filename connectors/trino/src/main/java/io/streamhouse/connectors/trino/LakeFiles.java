package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.engine.FileSplit;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.local.LocalInputFile;
import io.trino.parquet.AbstractParquetDataSource;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.io.File;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens the lake's files with Trino's own file systems. */
final class LakeFiles {
    /** Without page indexes, which make the reader skip rows and so lose count of them. */
    static final ParquetReaderOptions OPTIONS =
            ParquetReaderOptions.builder().withUseColumnIndex(false).build();

    private final @Nullable TrinoFileSystemFactory s3;

    LakeFiles(@Nullable TrinoFileSystemFactory s3) {
        this.s3 = s3;
    }

    ParquetDataSource open(ConnectorSession session, FileSplit file) {
        String location = file.location();
        try {
            if (!location.startsWith("s3://")) {
                return new Source(file, new LocalInputFile(new File(location)).newInput());
            }
            if (s3 == null) {
                throw new IOException("the catalog lacks fs.s3.enabled=true");
            }
            return new Source(
                    file,
                    s3.create(session)
                            .newInputFile(Location.of(location), file.bytes())
                            .newInput());
        } catch (IOException e) {
            throw unreadable(location, e);
        }
    }

    static TrinoException unreadable(String location, Exception cause) {
        return cause instanceof TrinoException known
                ? known
                : Failure.FILE_UNREADABLE.exception(
                        "Cannot read " + location + ": " + cause.getMessage()
                                + ". If Trino cannot reach the warehouse, set streamhouse.read-files=false.",
                        cause);
    }

    private static final class Source extends AbstractParquetDataSource {
        private final TrinoInput input;

        Source(FileSplit file, TrinoInput input) {
            super(new ParquetDataSourceId(file.location()), file.bytes(), OPTIONS);
            this.input = input;
        }

        @Override
        protected void readInternal(long position, byte[] buffer, int offset, int length) throws IOException {
            input.readFully(position, buffer, offset, length);
        }

        @Override
        public void close() throws IOException {
            input.close();
        }
    }
}

package io.streamhouse.connectors.flink.scan;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** A table's rows, once. All such sources of one job read the server at the same moment, which is taken when the job runs. */
public final class ScanSource implements Source<RowData, Piece, ScanEnumerator.State>, DynamicParallelismInference {
    private static final long serialVersionUID = 1L;
    private static final long ROWS_PER_TASK = 100_000;

    private final CatalogEndpoint endpoint;
    /** As JSON, since the catalog's records are not serializable. */
    private final String scan;

    public ScanSource(CatalogEndpoint endpoint, Scan scan) {
        this.endpoint = endpoint;
        this.scan = Json.write(scan);
    }

    private Scan scan() {
        return Json.read(scan, Scan.class);
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.BOUNDED;
    }

    @Override
    public int inferParallelism(Context context) {
        Scan planned = scan();
        long useful = planned.throughServer() ? 1 : 1 + planned.rows() / ROWS_PER_TASK;
        return (int) Math.min(useful, context.getParallelismInferenceUpperBound());
    }

    @Override
    public SourceReader<RowData, Piece> createReader(SourceReaderContext context) {
        return new ScanReader(context, endpoint, scan());
    }

    @Override
    public SplitEnumerator<Piece, ScanEnumerator.State> createEnumerator(SplitEnumeratorContext<Piece> context) {
        return restoreEnumerator(context, new ScanEnumerator.State(null, null));
    }

    @Override
    public SplitEnumerator<Piece, ScanEnumerator.State> restoreEnumerator(
            SplitEnumeratorContext<Piece> context, ScanEnumerator.State state) {
        return new ScanEnumerator(context, endpoint, scan(), state);
    }

    @Override
    public SimpleVersionedSerializer<Piece> getSplitSerializer() {
        return new JsonState<>(Piece.class);
    }

    @Override
    public SimpleVersionedSerializer<ScanEnumerator.State> getEnumeratorCheckpointSerializer() {
        return new JsonState<>(ScanEnumerator.State.class);
    }
}

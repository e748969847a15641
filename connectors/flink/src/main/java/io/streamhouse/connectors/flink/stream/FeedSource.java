package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.connectors.flink.scan.JsonState;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** A table's feed, exactly once. It makes its own timestamps and watermarks. */
final class FeedSource implements Source<RowData, Progress, FeedEnumerator.State>, ResultTypeQueryable<RowData> {
    private static final long serialVersionUID = 1L;

    private final CatalogEndpoint endpoint;
    /** As JSON, since the catalog's records are not serializable. */
    private final String following;

    private final RowType type;

    FeedSource(CatalogEndpoint endpoint, Following following, RowType type) {
        this.endpoint = endpoint;
        this.following = Json.write(following);
        this.type = type;
    }

    private Following following() {
        return Json.read(following, Following.class);
    }

    private ChangeFeed feed() {
        return new PatientFeed(new FeedClient(endpoint));
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return InternalTypeInfo.of(type);
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<RowData, Progress> createReader(SourceReaderContext context) {
        return new FeedReader(context, feed(), following());
    }

    @Override
    public SplitEnumerator<Progress, FeedEnumerator.State> createEnumerator(SplitEnumeratorContext<Progress> context) {
        return restoreEnumerator(
                context, new FeedEnumerator.State(Progress.at(following().start())));
    }

    @Override
    public SplitEnumerator<Progress, FeedEnumerator.State> restoreEnumerator(
            SplitEnumeratorContext<Progress> context, FeedEnumerator.State state) {
        return new FeedEnumerator(context, feed(), following(), state);
    }

    @Override
    public SimpleVersionedSerializer<Progress> getSplitSerializer() {
        return new JsonState<>(Progress.class);
    }

    @Override
    public SimpleVersionedSerializer<FeedEnumerator.State> getEnumeratorCheckpointSerializer() {
        return new JsonState<>(FeedEnumerator.State.class);
    }
}

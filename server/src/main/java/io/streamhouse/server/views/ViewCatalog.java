package io.streamhouse.server.views;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.sql.view.Plan;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The server as one view's job sees it. */
public interface ViewCatalog {
    /** The route that gives the rows of the view's query, as {@code RowFrames}. */
    String ROWS = CatalogEndpoint.PATH + "view-rows";

    /**
     * What a job is to do.
     *
     * @param target the view's columns, and then the number of the row
     * @param plan null if the view is recomputed
     */
    record Task(WriteTarget target, @Nullable Plan plan) {}

    /**
     * A state of the view's tables, with one cut for each source.
     *
     * @param tables by their ids
     * @param wholeMicros how fresh the view is once it has reached them, by the server's clock
     * @param refreshes how many had been asked for
     */
    record Goal(Map<Long, Place> tables, long wholeMicros, long refreshes) {}

    /** Where a table stands in a cut, if it is in it, and the cut's time. */
    record Place(@Nullable TablePoint point, long micros) {}

    /** Plans the view's query over its tables as they are now. */
    Task begin();

    /** Says which goal the view has reached, and waits for the next. Null if there has been none for a while. */
    @Nullable
    Goal next(@Nullable Goal reached);
}

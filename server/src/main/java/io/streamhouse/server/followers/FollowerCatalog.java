package io.streamhouse.server.followers;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.tables.Outage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a follower's job asks of the server, which knows the job by its token. */
public interface FollowerCatalog {
    /** The table that the job follows, as it is now. */
    record Followed(TableName name, TableSchema schema) {}

    Followed table();

    /** The latest times in which that table could not be written, oldest first. */
    List<Outage> outages();

    /** For {@code sys.jobs}. A null error says that all is well. */
    void report(Map<String, Long> counts, @Nullable String error);
}

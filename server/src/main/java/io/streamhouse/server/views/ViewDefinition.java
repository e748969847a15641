package io.streamhouse.server.views;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.store.ContinuousObject;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog stores of a view.
 *
 * @param query as it is run, with the bodies of users' functions in place of their calls
 * @param schema where the query's names without a schema are looked up
 * @param refresh the least time from one update to the next
 * @param reason why it was found to need recomputing, or null
 */
record ViewDefinition(
        String written,
        String query,
        @Nullable String schema,
        Duration refresh,
        @Nullable String reason) {
    static final int FORMAT = 1;

    static ViewDefinition of(ContinuousObject view) {
        return view.read(ViewDefinition.class, FORMAT);
    }

    Session session(Principal principal) {
        return Session.of(principal).withSchema(schema);
    }
}

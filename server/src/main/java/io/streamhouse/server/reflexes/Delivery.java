package io.streamhouse.server.reflexes;

import org.jspecify.annotations.Nullable;

/** Takes a reflex's firings where they go, in their order. */
interface Delivery {
    /** Settles some of the firings, which must all be committed. Returns in how many milliseconds there is more to do. */
    long deliver(ReflexStore store) throws InterruptedException;

    /** Why the last attempt failed, if it did. */
    default @Nullable String error() {
        return null;
    }
}

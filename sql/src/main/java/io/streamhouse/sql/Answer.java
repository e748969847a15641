package io.streamhouse.sql;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.live.Subscription;
import org.jspecify.annotations.Nullable;

/** What a script gives back. Its request stays open, and can be cancelled, until this is closed. */
public final class Answer implements AutoCloseable {
    private final String id;
    private final Result result;
    private final @Nullable Session changedSession;
    private final @Nullable Subscription subscription;
    private final Runnable release;

    Answer(String id, Result result, @Nullable Session changedSession, Runnable release) {
        this(id, result, changedSession, null, release);
    }

    Answer(
            String id,
            Result result,
            @Nullable Session changedSession,
            @Nullable Subscription subscription,
            Runnable release) {
        this.subscription = subscription;
        this.id = id;
        this.result = result;
        this.changedSession = changedSession;
        this.release = release;
    }

    /** As {@code sys.queries} shows it. */
    public String id() {
        return id;
    }

    /** Of the last statement. */
    public Result result() {
        return result;
    }

    /** The session for later requests, if the script had a SET, RESET or USE. */
    public @Nullable Session changedSession() {
        return changedSession;
    }

    /** In place of a result, if the last statement was a SUBSCRIBE. */
    public @Nullable Subscription subscription() {
        return subscription;
    }

    @Override
    public void close() {
        if (subscription != null) {
            subscription.close();
        }
        try {
            result.close();
        } finally {
            release.run();
        }
    }
}

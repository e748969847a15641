package io.streamhouse.sql.view;

/** Ends the making of a plan. Its message finishes the sentence "The view is recomputed because". */
final class NotIncremental extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotIncremental(String reason) {
        super(reason, null, false, false);
    }

    static void unless(boolean fine, String reason) {
        if (!fine) {
            throw new NotIncremental(reason);
        }
    }
}

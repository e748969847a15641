package io.streamhouse.storage.hot.fluss;

/** An answer that is on its way. */
interface Reply<T> {
    /** Throws a {@link FlussRuntimeException} if it failed, or will never come. */
    T await(Patience patience);
}

package io.streamhouse.storage.hot;

class MemoryHotStoreTest extends HotStoreContract {
    private final HotStore store = new MemoryHotStore();

    @Override
    protected HotStore store() {
        return store;
    }
}

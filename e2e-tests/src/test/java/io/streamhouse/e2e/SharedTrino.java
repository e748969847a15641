package io.streamhouse.e2e;

/** One Trino for all tests of a run, with catalogs on the shared product. */
final class SharedTrino {
    /** Reads files, in several splits each. */
    static final String FILES = "house";
    /** Gets every row from the server. */
    static final String THROUGH_SERVER = "remote";

    private static Trino trino;

    private SharedTrino() {}

    /** Makes one that reads as the user, once for each user. */
    static String catalogOf(Client.Login login) {
        String name = "as_" + login.user();
        get().attach(name, Shared.streamhouse().url(), login.token());
        return name;
    }

    static synchronized Trino get() {
        if (trino == null) {
            trino = Trino.start("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
            Runtime.getRuntime().addShutdownHook(new Thread(trino::close));
            trino.attach(FILES, Shared.streamhouse(), "streamhouse.split-size=256kB");
            trino.attach(THROUGH_SERVER, Shared.streamhouse(), "streamhouse.read-files=false");
        }
        return trino;
    }
}

package io.streamhouse.catalog.service;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;

class SqliteStoreTest extends StoreContract {
    @Override
    Catalog open(Clock clock) {
        return new Catalog(folder.resolve("catalog.db"), clock);
    }

    @Override
    void run(String script) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("catalog.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }

    @Override
    void refuseCuts(boolean refuse) throws SQLException {
        run(
                refuse
                        ? "CREATE TRIGGER refuse BEFORE INSERT ON cuts BEGIN SELECT RAISE(ABORT, 'full'); END"
                        : "DROP TRIGGER refuse");
    }
}

package io.streamhouse.catalog.service;

import static io.streamhouse.catalog.service.Fixture.ADMIN;
import static io.streamhouse.catalog.service.Fixture.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Table;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectRulesTest {
    record Definition(String text) {}

    @TempDir
    Path folder;

    private static ContinuousObject begin(Fixture fixture, Kind kind, String name, Long... reads) {
        return fixture.catalog
                .objects()
                .create(
                        ADMIN,
                        new Draft(
                                kind,
                                kind.keepsTarget() ? "shop" : null,
                                name,
                                1,
                                new Definition(name),
                                Set.of(reads)));
    }

    private static ContinuousObject view(Fixture fixture, String name, Long... reads) {
        ContinuousObject begun = begin(fixture, Kind.MATERIALIZED_VIEW, name, reads);
        fixture.live(name);
        return fixture.catalog.objects().finish(begun);
    }

    private static Image image(Fixture fixture) {
        return fixture.catalog.store().image();
    }

    @Test
    void whatOthersNeedIsNotDroppedAndDependentsComeBeforeWhatTheyNeed() throws Exception {
        try (Fixture fixture = new Fixture(folder.resolve("catalog.db"))) {
            Table orders = fixture.live("orders");
            ContinuousObject function = begin(fixture, Kind.FUNCTION, "net");
            ContinuousObject daily = view(fixture, "daily", orders.id(), function.id());
            ContinuousObject monthly = view(fixture, "monthly", daily.target());
            ContinuousObject sink = begin(fixture, Kind.SINK, "out", monthly.target());
            begin(fixture, Kind.SINK, "apart", fixture.live("other").id());

            assertThat(Dependencies.dependents(image(fixture), Set.of(function.id())))
                    .containsExactly(sink, monthly, daily);
            assertFails(
                    ErrorCode.HAS_DEPENDENTS,
                    "materialized view shop.daily and 2 more",
                    () -> fixture.catalog.objects().drop(function));
            assertFails(
                    ErrorCode.HAS_DEPENDENTS,
                    "CASCADE",
                    () -> fixture.catalog.sources().setGoal(ADMIN, "shop", SourceRecord.Goal.DROPPED));
            assertFails(ErrorCode.ALREADY_EXISTS, "sink out", () -> begin(fixture, Kind.SINK, "OUT"));
            assertFails(ErrorCode.TABLE_NOT_FOUND, "dropped", () -> begin(fixture, Kind.SINK, "late", 999L));
        }
    }

    @Test
    void aKeptTableIsWrittenByItsJobAloneAndTakesItsObjectWithIt() throws Exception {
        try (Fixture fixture = new Fixture(folder.resolve("catalog.db"))) {
            ContinuousObject one = view(fixture, "one");
            ContinuousObject two = view(fixture, "two");
            Table table = image(fixture).tables().get(one.target()).table();
            ObjectRules rules = fixture.catalog.objects();

            rules.requireWritable(one.principal(), table);
            assertFails(ErrorCode.TABLE_READ_ONLY, "only its job", () -> rules.requireWritable(ADMIN, table));
            assertFails(ErrorCode.TABLE_READ_ONLY, "only its job", () -> rules.requireWritable(two.principal(), table));
            fixture.catalog.ingest().dropTable(fixture.writer, table.id());
            assertThat(image(fixture).objects().values()).containsExactly(two);
        }
    }

    @Test
    void aCrashDuringCreationLeavesNeitherObjectNorTable() throws Exception {
        Path file = folder.resolve("catalog.db");
        ContinuousObject whole;
        try (Fixture fixture = new Fixture(file)) {
            whole = view(fixture, "whole");
            begin(fixture, Kind.MATERIALIZED_VIEW, "before_its_table");
            begin(fixture, Kind.MATERIALIZED_VIEW, "after_its_table");
            fixture.live("after_its_table");
        }
        try (Fixture fixture = new Fixture(file)) {
            assertThat(image(fixture).objects().values()).containsExactly(whole);
            assertThat(image(fixture).tables()).containsOnlyKeys(whole.target());
        }
    }

    @Test
    void aStoreOfFormatThreeOpensAndANewerDefinitionIsRefused() throws Exception {
        Path file = folder.resolve("old.db");
        try (var dump = getClass().getResourceAsStream("catalog-format-3.sql");
                var connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                var statement = connection.createStatement()) {
            statement.executeUpdate(new String(dump.readAllBytes(), UTF_8));
        }
        try (Fixture old = new Fixture(file)) {
            ObjectRules rules = old.catalog.objects();
            ContinuousObject sink =
                    rules.find("default", Kind.SINK, null, "Copies").orElseThrow();
            assertThat(sink.reads()).containsExactly(3L);
            assertThat(sink.read(Definition.class, 1)).isEqualTo(new Definition("a"));
            assertFails(
                    ErrorCode.FORMAT_TOO_NEW,
                    "format 2",
                    () -> rules.all("default", Kind.REFLEX).get(0).read(Definition.class, 1));
        }
    }
}

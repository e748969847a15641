package io.streamhouse.catalog.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Policies on a source's tables through copies and swaps, and what is stored of secrets. */
class AccessTest {
    private static final Principal ANN = new Principal("ann", "default");

    @TempDir
    Path folder;

    private Fixture shop;

    @BeforeEach
    void open() {
        shop = new Fixture(folder.resolve("catalog.db"));
        shop.catalog.accounts().createUser("ann", "default", null);
        Table table = copy("id BIGINT", "store INTEGER", "email VARCHAR");
        shop.catalog.policies().classify(table, "email", "pii");
        shop.catalog.policies().createMask("default", "stars", "pii", "ann", "'***'");
        shop.catalog.policies().createFilter(table, "own", "ann", "store = 1", Set.of("store"));
    }

    @AfterEach
    void close() throws SQLException {
        shop.close();
    }

    @Test
    void theyHoldThroughACopyThatChangesTypesAlsoForTheOlderSnapshot() {
        Table before = table();
        Table after = copy("id BIGINT", "email BLOB", "store VARCHAR");
        assertThat(hidden(after, after.generation().schema())).isEqualTo("[store] [email]");
        assertThat(hidden(after, before.generation().schema())).isEqualTo("[store] [email]");
    }

    @Test
    void aColumnThatMayBeTheRenamedOneIsMasked() {
        Table after = copy("id BIGINT", "store INTEGER", "mail VARCHAR", "note VARCHAR");
        assertThat(hidden(after, after.generation().schema())).isEqualTo("[store] [mail, note]");
        shop.catalog.policies().declassify(after, "note", null);
        assertThat(hidden(after, after.generation().schema())).isEqualTo("[store] [mail]");
    }

    @Test
    void everyColumnThatMayBeTheRenamedOneIsMaskedInTheNextTableToo() {
        Table before = copy("id BIGINT", "store INTEGER", "mail VARCHAR", "note VARCHAR");
        shop.catalog.store().update(edit -> edit.remove(before));
        Table after = copy("id BIGINT", "store INTEGER", "mail VARCHAR", "note VARCHAR");
        assertThat(hidden(after, after.generation().schema())).isEqualTo("[store] [mail, note]");
    }

    @Test
    void aTableThatIsDroppedAndMadeAgainHasThemBack() {
        Table before = table();
        shop.catalog.store().update(edit -> edit.remove(before));
        Table after = copy("id BIGINT", "email VARCHAR", "other VARCHAR", "store INTEGER");
        assertThat(after.id()).isNotEqualTo(before.id());
        assertThat(hidden(after, after.generation().schema())).isEqualTo("[store] [email]");
    }

    @Test
    void aTableThatIsRenamedAwayLeavesThemToTheNextOfItsName() {
        Table before = table();
        shop.catalog
                .store()
                .update(edit ->
                        edit.put(edit.before().tables().get(before.id()).renamed(new TableName("shop", "old"))));
        Table after = copy("id BIGINT", "email VARCHAR", "store INTEGER");
        assertThat(hidden(after, after.generation().schema())).isEqualTo("[store] [email]");
        assertThat(hidden(before, before.generation().schema())).isEqualTo("[store] [email]");
    }

    @Test
    void theyPassOnceToANameThatGetsACopyOfTheRows() {
        TableName customer = table().name();
        TableSchema schema = table().generation().schema();
        TableName early = new TableName("shop", "early");
        TableName between = new TableName("shop", "between");
        TableName late = new TableName("shop", "late");
        IngestCatalog ingest = shop.catalog.ingest();
        Table begun = ingest.startCopy(shop.writer, early, schema, List.of());
        for (int replay = 0; replay < 2; replay++) {
            ingest.passPolicies(shop.writer, customer, early);
            ingest.passPolicies(shop.writer, customer, between);
            ingest.passPolicies(shop.writer, between, late);
        }
        ingest.dropTable(shop.writer, table().id());
        for (Table each : List.of(begun, ingest.startCopy(shop.writer, late, schema, List.of()))) {
            assertThat(hidden(each, each.generation().schema())).isEqualTo("[store] [email]");
        }
        Table other = ingest.startCopy(shop.writer, new TableName("shop", "other"), schema, List.of());
        assertThat(hidden(other, other.generation().schema())).isEqualTo("[] []");
    }

    @Test
    void aColumnThatIsRenamedOnTheWayToAnotherTableIsMasked() {
        Table before = table();
        shop.catalog.ingest().passPolicies(shop.writer, before.name(), new TableName("shop", "client"));
        shop.catalog.ingest().dropTable(shop.writer, before.id());
        for (String name : List.of("client", "customer")) {
            shop.catalog.ingest().refuse(shop.writer, new TableName("shop", name), "not yet");
            assertThat(hidden(copyOf(name, "id BIGINT", "store INTEGER", "mail VARCHAR")))
                    .isEqualTo("[store] [mail]");
        }
        shop.catalog.policies().classify(table(), "mail", "pii");
        assertThat(shop.rows("notices", "table_name", "column_name", "message"))
                .containsExactly(
                        List.of(
                                "client",
                                "mail",
                                "The column mail may be email under a new name, so the column is classified as pii. ALTER TABLE ... CLASSIFY confirms that, and DECLASSIFY takes it back."));
        assertThat(hidden(table())).isEqualTo("[store] [mail]");
    }

    @Test
    void aColumnThatComesBackIsMaskedAgain() {
        copy("id BIGINT", "store INTEGER", "note VARCHAR");
        assertThat(hidden(copy("id BIGINT", "store INTEGER", "note VARCHAR", "email VARCHAR")))
                .isEqualTo("[store] [note, email]");
    }

    @Test
    void aColumnThatLeftItsNameToAnotherKeepsItsPolicy() {
        assertThat(hidden(copy("key BIGINT", "store INTEGER", "old VARCHAR", "email VARCHAR", "added VARCHAR")))
                .isEqualTo("[store] [email, old]");
        Table after = copy("key BIGINT", "branch INTEGER", "old VARCHAR", "email VARCHAR", "store INTEGER");
        Fixture.assertFails(ErrorCode.PERMISSION_DENIED, "may or may not fit", () -> hidden(after));
        shop.catalog.policies().dropFilter(after, "own", false);
        assertThat(hidden(after)).isEqualTo("[store] [email, old]");
    }

    @Test
    void aTableThatMayBeTheMissingOneIsClosedUntilAnAdministratorDecides() throws SQLException {
        Table before = table();
        Table after = copyOf("client", "id BIGINT", "store INTEGER", "mail VARCHAR");
        shop.catalog.ingest().doubtPolicies(shop.writer, before.name());
        shop.catalog.ingest().dropTable(shop.writer, before.id());
        shop.close();
        shop = new Fixture(folder.resolve("catalog.db"));
        Fixture.assertFails(ErrorCode.PERMISSION_DENIED, "may or may not fit", () -> hidden(after));
        assertThat(shop.rows("notices", "message").toString())
                .contains("may be shop.customer under a new name", "DROP ROW FILTER");
        assertThat(shop.rows("audit", "principal", "object", "allowed")).contains(List.of("ann", "shop.client", false));
        shop.catalog.policies().dropFilter(after, "own", false);
        assertThat(hidden(after)).isEqualTo("[] [mail]");
    }

    @Test
    void theLogTakesBackTheDoubtsThatItExplains() {
        TableName customer = table().name();
        Table renamed = copyOf("client", "id BIGINT", "store INTEGER", "email VARCHAR");
        Table other = copyOf("other", "id BIGINT", "title VARCHAR");
        shop.catalog.ingest().doubtPolicies(shop.writer, customer);
        shop.catalog.ingest().passPolicies(shop.writer, customer, renamed.name());
        shop.catalog.ingest().clearDoubts(shop.writer, customer);
        assertThat(hidden(renamed) + " " + hidden(other)).isEqualTo("[store] [email] [] []");
        assertThat(shop.rows("notices", "message")).isEmpty();
    }

    @Test
    void afterALostLogANewTableGetsThePoliciesWhoseColumnsItHas() {
        Table alike = copyOf("customer_old", "id BIGINT", "email VARCHAR");
        Table other = copyOf("other", "id BIGINT", "title VARCHAR");
        shop.catalog.ingest().doubtPolicies(shop.writer, null);
        shop.catalog.ingest().clearDoubts(shop.writer, table().name());
        assertThat(hidden(alike) + " " + hidden(other) + " " + hidden(table()))
                .isEqualTo("[] [email] [] [] [store] [email]");
    }

    @Test
    void whatWasMadeFromATableStaysMaskedWhenItGoes() {
        Table input = table();
        Table target = copyOf("alerts", "id BIGINT");
        shop.catalog
                .store()
                .update(edit -> edit.put(new ContinuousObject(
                        edit.nextId(),
                        "default",
                        "admin",
                        ContinuousObject.Kind.REFLEX,
                        null,
                        "r",
                        1,
                        "{}",
                        Set.of(input.id()),
                        target.id(),
                        true)));
        assertThat(hidden(target)).isEqualTo("[] [id]");
        shop.catalog.ingest().dropTable(shop.writer, input.id());
        assertThat(hidden(target)).isEqualTo("[] [id]");
    }

    @Test
    void aTokenExpires() {
        String token = shop.catalog.accounts().createToken("ann", "brief", Duration.ofMinutes(1));
        Principal connected = shop.catalog.accounts().principal(token).orElseThrow();
        shop.pass(60);
        assertThat(shop.catalog.accounts().principal(token)).isEmpty();
        Fixture.assertFails(
                ErrorCode.UNAUTHENTICATED, "expired", () -> shop.catalog.reads().tables(connected));
    }

    @Test
    void aPasswordIsInNoFileAndAnotherKeyIsRefused() throws Exception {
        shop.close();
        assertThat(Files.readString(folder.resolve("catalog.db"), StandardCharsets.ISO_8859_1))
                .contains("sealed1:")
                .doesNotContain("u:secret");
        shop = new Fixture(folder.resolve("catalog.db"));
        assertThat(shop.catalog.sources().get(Fixture.ADMIN, "shop").spec().url())
                .contains("u:secret");
        assertThat(hidden(table(), table().generation().schema())).isEqualTo("[store] [email]");
        Path other = Files.writeString(folder.resolve("other.key"), "ab".repeat(32));
        Fixture.assertFails(
                ErrorCode.INVALID_OPTION,
                "is not the one",
                () -> new Catalog(folder.resolve("catalog.db"), other, shop));
        Fixture.assertFails(
                ErrorCode.INVALID_OPTION,
                "cannot be used",
                () -> new Catalog(folder.resolve("catalog.db"), folder.resolve("none"), shop));
    }

    @Test
    void aStoreOfFormatFiveOpens(@TempDir Path old) throws Exception {
        Files.writeString(old.resolve("secret.key"), "ab".repeat(32));
        try (var dump = getClass().getResourceAsStream("catalog-format-5.sql");
                var connection = DriverManager.getConnection("jdbc:sqlite:" + old.resolve("catalog.db"));
                var statement = connection.createStatement()) {
            statement.executeUpdate(new String(dump.readAllBytes(), UTF_8));
        }
        try (Fixture stored = new Fixture(old.resolve("catalog.db"))) {
            Rights ann = stored.catalog
                    .guard()
                    .rights(stored.catalog
                            .accounts()
                            .principal("b0213ae14145a2c1a8f13c290ded83cae574f4429e1d36d8")
                            .orElseThrow());
            assertThat(ann.tables()
                            .map(table -> ann.policy(table, table.generation().schema()))
                            .map(policy -> policy.filters().size() + " " + policy.masks()))
                    .containsExactlyInAnyOrder("1 {2=0}", "0 {2=0}");
            assertThat(stored.rows("workspaces", "name")).containsExactly(List.of("default"), List.of("lab"));
            assertThat(stored.catalog
                            .sources()
                            .get(Fixture.ADMIN, "shop")
                            .spec()
                            .url())
                    .contains("u:secret");
        }
    }

    private Table table() {
        return shop.catalog.reads().table(Session.of(Fixture.ADMIN), new TableReference("shop", "customer"));
    }

    private Table copy(String... columns) {
        return copyOf("customer", columns);
    }

    private Table copyOf(String name, String... columns) {
        TableSchema schema = new TableSchema(
                Stream.of(columns)
                        .map(each -> new Column(0, each.split(" ")[0], DataType.parse(each.split(" ")[1])))
                        .toList(),
                List.of(0));
        return shop.catalog.ingest().startCopy(shop.writer, new TableName("shop", name), schema, List.of());
    }

    private String hidden(Table table) {
        return hidden(table, table.generation().schema());
    }

    /** The columns that the filter tests, and those that are masked. */
    private String hidden(Table table, TableSchema schema) {
        Policy policy = shop.catalog.guard().rights(ANN).policy(table, schema);
        Function<Collection<Integer>, List<String>> names = ids -> ids.stream()
                .map(id -> schema.columns().get(schema.indexOf(id)).name())
                .toList();
        return names.apply(policy.filters().stream()
                        .flatMap(filter -> filter.columns().values().stream())
                        .toList()) + " " + names.apply(policy.masks().keySet());
    }
}

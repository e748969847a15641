package io.streamhouse.sql.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Tier;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParserTest {
    @Test
    void parsesCreateSource() {
        Statement parsed = Parser.parse("""
                create source if not exists Shop from postgres 'postgresql://u:it''s@h/d'
                FOR TABLES (public."Orders", items) WITH (warm = '5s', Lake = paimon, count = 3)""").get(0);
        List<TableReference> tables =
                List.of(new TableReference("public", "Orders"), new TableReference(null, "items"));
        Map<String, String> options = Map.of("warm", "5s", "lake", "paimon", "count", "3");
        assertThat(parsed)
                .isEqualTo(new Command.CreateSource(
                        "shop", true, SourceKind.POSTGRES, "postgresql://u:it's@h/d", tables, options));
        assertThat(((Command.CreateSource) parsed).options().keySet()).containsExactly("warm", "lake", "count");
        assertThat(parsed.toString()).doesNotContain("it's");
    }

    @Test
    void parsesEveryOtherStatement() {
        TableReference table = new TableReference("a", "b");
        assertThat(Parser.parse("""
                DROP SOURCE IF EXISTS "A"; ALTER SOURCE A PAUSE; ALTER SOURCE a RESUME; ALTER SOURCE a SET (hot = '1s');
                SYNC a; SYNC a TO cold; ALTER TABLE a.b SET (warm = '1m'); RESYNC TABLE a.b;; VERIFY A; VERIFY TABLE a.b;
                ALTER TIERING PAUSE; ALTER TIERING RESUME; DESC a.b; SHOW TABLES IN a; USE a; SET tier = DEFAULT;
                RESET ALL; CANCEL QUERY 'q';
                EXPLAIN ANALYZE (FROM t) -- why
                """))
                .containsExactly(
                        new Command.DropSource("A", true, false),
                        new Command.PauseSource("a"),
                        new Command.ResumeSource("a"),
                        new Command.AlterSourceSet("a", Map.of("hot", "1s")),
                        new Command.Sync("a", Tier.HOT),
                        new Command.Sync("a", Tier.COLD),
                        new Command.AlterTableSet(table, Map.of("warm", "1m")),
                        new Command.ResyncTable(table),
                        new Command.VerifySource("a"),
                        new Command.VerifyTable(table),
                        new Command.PauseTiering(),
                        new Command.ResumeTiering(),
                        new Statement.Describe(table),
                        new Statement.ShowTables("a"),
                        new Statement.Set(Setting.SCHEMA, "a"),
                        new Statement.Reset(Setting.TIER),
                        new Statement.Reset(null),
                        new Statement.CancelQuery("q"),
                        new Statement.Explain(new Statement.Query("(FROM t)", 5, 17), true));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            SELEC 1 => Syntax error at line 1, column 1: expected a statement but found "SELEC"
            SYNC a TO tepid => Syntax error at line 1, column 11: expected HOT, WARM or COLD but found "tepid"
            SYNC a b => Syntax error at line 1, column 8: expected the end of the statement but found "b"
            SELECT 'a => Syntax error at line 1, column 8: this string is never closed
            ALTER TABLE t SET (a = 1, A = 2) => Syntax error at line 1, column 27: this option is given twice
            CREATE SOURCE Temp FROM POSTGRES 'x' => The name temp is reserved
            CREATE STREAM s (a INT PRIMARY KEY) => A stream has no primary key
            merge into t using u => MERGE is not supported
            """)
    void saysWhatIsWrong(String script, String message) {
        assertThatThrownBy(() -> Parser.parse(script))
                .isInstanceOf(StreamhouseException.class)
                .hasMessage(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CRATE SOURCE s FROM POSTGRES 'postgresql://u:hunter2@h/d'",
                "CREATE SOURCE s FROM 'postgresql://u:hunter2@h/d'",
                "CREATE SOURCE s FROM POSTGRES postgresql://u:hunter2@h/d",
                "CREATE SOURCE s FROM POSTGRES \"postgresql://u:hunter2@h/d\"",
                "CREATE SOURCE s FROM POSTGRES 'postgresql://u:a'hunter2@h/d'",
                "CREATE SOURCE s FROM POSTGRES 'postgresql://u:a';hunter2@h/d'",
                "CREATE SOURCE s FROM POSTGRES 'postgresql://u:hunter2@h/d",
                "CREATE SOURCE \"postgresql://u:hunter2@h/d\" FROM POSTGRES 's'",
                "hunter2@h/d"
            })
    void showsNoPassword(String script) {
        assertThatThrownBy(() -> Parser.parse(script))
                .hasMessageStartingWith("Syntax error")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void splitsOnlyAtSemicolonsBetweenStatements() {
        String quoted = "SELECT ';''', \";\"\"\", E'\\';', $a$ $$; $a$, a$b$ /* ; /* ; */ ; */ + 1";
        assertThat(Script.split((char) 0xFEFF + quoted + ";\r\n-- ;\r\n; SYNC a -- end"))
                .containsExactly(quoted, "SYNC a");
        assertThat(List.of("", "-- c", "SYNC a; -- c", quoted + ";")).allMatch(Script::isComplete);
        assertThat(List.of("SYNC a", "SELECT ';", "SYNC a; /* ;", "SELECT $$;")).noneMatch(Script::isComplete);
    }

    @Property(tries = 2_000, seed = "20310506")
    void anyTextSplitsStablyAndParsesOrIsRefused(@ForAll("scripts") String script) {
        List<String> parts = Script.split(script);
        assertThat(parts).allSatisfy(part -> assertThat(Script.split(part)).containsExactly(part));
        try {
            assertThat(Parser.parse(script)).hasSameSizeAs(parts);
        } catch (StreamhouseException refused) {
            assertThat(refused.getMessage()).hasLineCount(1);
        }
    }

    @Provide
    Arbitrary<String> scripts() {
        return Arbitraries.of("SELECT |SYNC |SET |ALTER |SOURCE |a|e|1|;|'|\"|$|\\|--|/*|*/|\n|(|)|=|.".split("\\|"))
                .list()
                .ofMaxSize(10)
                .map(pieces -> String.join("", pieces));
    }
}

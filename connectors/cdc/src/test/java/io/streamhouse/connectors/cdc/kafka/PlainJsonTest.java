package io.streamhouse.connectors.cdc.kafka;

import static io.streamhouse.connectors.cdc.kafka.MemoryTarget.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.message.Decoder;
import io.streamhouse.connectors.cdc.kafka.message.Format;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainJsonTest {
    private static final String SAMPLE =
            "{'schema':{'type':'struct','fields':[{'field':'a','type':'bytes','name':'org.apache.kafka.connect.data.Decimal',"
                    + "'parameters':{'scale':'2'}},{'field':'b','type':'array','items':{'type':'int32','name':'io.debezium.time.Date'}}]},"
                    + "'payload':{'a':'BNI=','b':[1,null],'c':-1.5e3,'d':{'e':'\\u20ac'},'op':'c','after':{'f':true},'ts_ms':1}}";

    @Property(tries = 300, seed = "1")
    void everyMessageHoweverDamagedIsOneRowOrOneDeadLetter(@ForAll long seed, @ForAll boolean debezium) {
        Random random = new Random(seed);
        MemoryTarget target = new MemoryTarget("format", debezium ? "debezium-json" : "json", "mode", "append");
        for (int count = 0; count < 20; count++) {
            byte[] value = bytes(SAMPLE);
            for (int damage = random.nextInt(3); damage > 0; damage--) {
                value[random.nextInt(value.length)] =
                        random.nextBoolean() ? (byte) random.nextInt() : value[random.nextInt(value.length)];
            }
            target.send(
                    0,
                    Arrays.copyOf(value, random.nextInt(5)),
                    random.nextInt(9) == 0 ? Arrays.copyOf(value, random.nextInt(value.length)) : value);
        }
        assertThat(Stream.concat(target.table().stream(), target.letters().stream())
                        .map(row -> row.get("_kafka_offset"))
                        .distinct())
                .hasSize(20);
        assertThat(target.table().size() + target.letters().size()).isEqualTo(20);
    }

    @Test
    void aMessageThatDoesNotFitChangesNeitherRowsNorColumns() {
        MemoryTarget target = new MemoryTarget("format", "json", "key", "id")
                .send(null, "{'id':1,'n':1,'nothing':null}")
                .send(null, "{'id':1,'n':'many','extra':1}")
                .send(null, "{'n':2}")
                .send(null, "{'id':1,'x':1,'X':2}")
                .send(null, "{'id':1,'':1}")
                .send(null, "[1]")
                .send(0, null, new byte[] {'{', (byte) 0xC0})
                .send(null, "{'ID':2,'late':true}");
        assertThat(target.types()).isEqualTo("id BIGINT, n BIGINT, late BOOLEAN");
        assertThat(target.table()).hasToString("[{id=1, n=1}, {id=2, late=true}]");
        assertThat(target.reasons())
                .containsExactly(
                        "\"many\" does not fit the BIGINT column n: it is not a number",
                        "the key column \"id\" has no value",
                        "two fields would go into the column \"X\"",
                        "\"\" cannot be the name of a column",
                        "not a JSON object",
                        "not JSON: it is not UTF-8");
        assertThat(target.letters().get(5)).containsEntry("payload", "\\x7bc0").containsEntry("_kafka_offset", 6L);
    }

    @Test
    void whatIsPastALimitIsADeadLetter() {
        MemoryTarget target = new MemoryTarget("format", "json", "columns", "list BIGINT[]")
                .send(
                        null,
                        IntStream.range(0, 1_001)
                                .mapToObj(n -> "'f" + n + "':1")
                                .collect(Collectors.joining(",", "{", "}")))
                .send(null, "{'a':" + "[".repeat(300) + "]".repeat(300) + "}")
                .send(null, "{'list':[" + "1,".repeat(1_800_000) + "1]}")
                .send(0, null, new byte[Decoder.MOST_MESSAGE_BYTES + 1]);
        assertThat(target.table()).isEmpty();
        assertThat(String.join(";", target.reasons()))
                .containsSubsequence("1000 columns", "nesting", "40 MiB", "16 MiB");
    }

    @Test
    void tombstonesNameTheirRowByAnObjectOrABareKey() {
        MemoryTarget target = new MemoryTarget(
                "format", "json", "key", "\"the id\"", "columns", "\"the id\" TEXT", "other_fields", "ignore");
        Stream.of("a", "b", "c", "d").forEach(id -> target.send(null, "{'the id':'" + id + "','other':1}"));
        target.send("a", null).send("'b'", null).send("{'the id':'c'}", null).send(null, null);
        assertThat(target.table()).hasToString("[{the id=d}]");
        assertThat(target.reasons()).hasSize(1);
    }

    @Test
    void theSurveyWidensNumbersButIsNotSwayedByABadMessage() {
        Survey survey = new Survey(MemoryTarget.options("format", "json", "key", "id"));
        Decoder decoder = new Decoder(Format.JSON);
        for (String value : List.of(
                "{'id':1,'a':1,'b':1,'c':1.5}",
                "{'id':'x'}",
                "{'id':2,'a':0.5,'b':18446744073709551615,'c':0.12345678901234567890123}")) {
            ConsumerRecord<byte[], byte[]> raw = new ConsumerRecord<>("t", 0, 0, null, bytes(value));
            survey.add(new Message(raw, decoder.decode(raw)));
        }
        assertThat(survey.layout().schema().columns())
                .extracting(column -> column.type().sql())
                .containsExactly("BIGINT", "DOUBLE", "DECIMAL(38,0)", "VARCHAR");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            columns | id | cannot be read
            columns | id BIGINT, | cannot be read
            columns | id MONEY | cannot have the type MONEY
            columns | id DECIMAL(50,2) | cannot have the type
            columns | id DECIMAL(5) | cannot have the type
            columns | id BIGINT MILLIS | cannot be BIGINT MILLIS
            columns | id INT, ID INT | twice
            key | a b | cannot be read
            mode | upsert | without a key
            table | dead_letters | cannot have that name
            on_gap | maybe | not known
            other_fields | ignore | every field
            """)
    void aWrongOptionIsNamed(String option, String value, String words) {
        assertThatThrownBy(() -> MemoryTarget.options("format", "json", option, value))
                .isInstanceOf(StreamhouseException.class)
                .hasMessageContaining(words);
    }
}

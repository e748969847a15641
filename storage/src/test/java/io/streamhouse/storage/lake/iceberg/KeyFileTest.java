package io.streamhouse.storage.lake.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.row.Key;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class KeyFileTest {
    private static final List<Key> GOLDEN_KEYS = IntStream.range(0, 300)
            .mapToObj(id -> Key.of(
                    TableModel.schema(List.of(0, 1), "region VARCHAR", "id BIGINT"),
                    new Object[] {"region " + id / 100, id * 3L}))
            .toList();

    @Property(tries = 200, seed = "20310506")
    void findsExactlyTheWantedKeysThatItHolds(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<Key> stored = randomKeys(random);
        List<Key> sought = randomKeys(random);
        BitSet wanted = new BitSet();
        Map<Integer, Integer> expected = new TreeMap<>();
        for (int index = 0; index < sought.size(); index++) {
            wanted.set(index, random.nextInt(5) > 0);
            int row = Collections.binarySearch(stored, sought.get(index));
            if (wanted.get(index) && row >= 0) {
                expected.put(index, row);
            }
        }
        assertThat(search(write(stored), stored.size(), sought, wanted)).isEqualTo(expected);
    }

    @Example
    void theStoredFormIsAsReleased() throws IOException {
        try (InputStream golden = KeyFileTest.class.getResourceAsStream("version-1.keys")) {
            byte[] bytes = golden.readAllBytes();
            assertThat(write(GOLDEN_KEYS)).isEqualTo(bytes);
            assertThat(searchAll(bytes))
                    .hasSize(300)
                    .allSatisfy((key, row) -> assertThat(row).isEqualTo(key));
        }
    }

    @Example
    void anyDamageIsNoticed() throws IOException {
        byte[] sound = write(GOLDEN_KEYS);
        for (int at = 0; at < sound.length; at++) {
            byte[] flipped = sound.clone();
            flipped[at] ^= 0x10;
            byte[] cut = Arrays.copyOf(sound, at);
            assertThatThrownBy(() -> searchAll(flipped)).isInstanceOf(KeyFile.CorruptException.class);
            assertThatThrownBy(() -> searchAll(cut)).isInstanceOf(KeyFile.CorruptException.class);
        }
    }

    @Example
    void aNewerVersionIsRefused() throws IOException {
        byte[] bytes = write(GOLDEN_KEYS);
        ByteBuffer file = ByteBuffer.wrap(bytes).putInt(bytes.length - 12, KeyFile.VERSION + 1);
        int checked = file.getInt(bytes.length - 16) + 12;
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, bytes.length - 8 - checked, checked);
        file.putInt(bytes.length - 8, (int) checksum.getValue());
        assertThatThrownBy(() -> searchAll(bytes))
                .isInstanceOfSatisfying(
                        StreamhouseException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FORMAT_TOO_NEW));
    }

    private static List<Key> randomKeys(Random random) {
        return Stream.generate(() -> {
                    byte[] bytes = new byte[1 + random.nextInt(random.nextInt(30) == 0 ? 300 : 6)];
                    for (int at = 0; at < bytes.length; at++) {
                        bytes[at] = (byte) (random.nextInt(4) * 85);
                    }
                    return Key.wrap(bytes);
                })
                .limit(1 + random.nextInt(random.nextBoolean() ? 20 : 3_000))
                .distinct()
                .sorted()
                .toList();
    }

    private static byte[] write(List<Key> keys) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        KeyFileWriter writer = new KeyFileWriter(out);
        for (Key key : keys) {
            writer.add(key.bytes());
        }
        writer.finish();
        return out.toByteArray();
    }

    private static Map<Integer, Integer> searchAll(byte[] file) throws IOException {
        BitSet all = new BitSet();
        all.set(0, GOLDEN_KEYS.size());
        return search(file, GOLDEN_KEYS.size(), GOLDEN_KEYS, all);
    }

    private static Map<Integer, Integer> search(byte[] file, int rows, List<Key> keys, BitSet wanted)
            throws IOException {
        KeyFile.Source source = (position, length) -> ByteBuffer.wrap(file).slice((int) position, length);
        Map<Integer, Integer> found = new TreeMap<>();
        KeyFile.read(source, file.length, rows).search(source, keys, wanted, found::put);
        return found;
    }
}

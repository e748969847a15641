package io.streamhouse.connectors.cdc.kafka.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What Debezium sends in place of a large value that an update left as it was, in each of its spellings. */
public final class Placeholder {
    public static final String DEFAULT = "__debezium_unavailable_value";

    private final byte[] bytes;
    private final Set<String> texts;
    private final String uuid;
    private final Map<String, String> map;

    public Placeholder(String text) {
        bytes = text.getBytes(UTF_8);
        map = Map.of(text, text);
        texts = Set.of(text, Base64.getEncoder().encodeToString(bytes), JsonText.write(map));
        uuid = UUID.nameUUIDFromBytes(bytes).toString();
    }

    public boolean standsIn(Field field) {
        Object json = field.json();
        if (json instanceof List<?> elements) {
            return elements.size() == 1
                    ? elements.get(0) instanceof String only && (texts.contains(only) || only.equals(uuid))
                    : elements.size() == bytes.length && spellsBytes(elements, field.type());
        }
        return json instanceof String text ? texts.contains(text) : map.equals(json);
    }

    /** An array of numbers has one for each byte. Counts of days and the like are compared before they are decoded. */
    private boolean spellsBytes(List<?> elements, @Nullable FieldType type) {
        try {
            List<?> numbers = type == null || elements.get(0) instanceof Numeral
                    ? elements
                    : (List<?>) type.encoding().read(elements);
            for (int index = 0; index < bytes.length; index++) {
                Object number = numbers.get(index);
                if (number == null || Numeral.of(number).whole() != bytes[index]) {
                    return false;
                }
            }
            return true;
        } catch (UnfitException e) {
            return false;
        }
    }
}

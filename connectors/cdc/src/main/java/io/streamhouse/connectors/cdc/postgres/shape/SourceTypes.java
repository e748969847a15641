package io.streamhouse.connectors.cdc.postgres.shape;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.DataType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The source's types, and the type that each has here. What has no exact twin arrives as Postgres's own text. */
final class SourceTypes {
    /**
     * A row of {@code pg_type}.
     *
     * @param base of a domain, or 0
     * @param element of an array with commas between its elements, or 0
     * @param parts every type whose text is part of this one's
     * @param spellings what can be altered so that stored values read differently: an enum's labels, a composite's fields
     */
    record Type(
            long oid,
            String name,
            boolean enumeration,
            long base,
            int baseModifier,
            long element,
            List<Long> parts,
            Map<String, String> spellings) {}

    /** A type here, and what a user should know about it. */
    record Mapped(DataType type, @Nullable String notice) {}

    static final String QUERY = """
            WITH RECURSIVE reached(oid) AS (
              SELECT unnest(CAST(? AS bigint[]))::oid
              UNION SELECT part FROM reached JOIN pg_type t USING (oid), LATERAL (%1$s) parts(part) WHERE part <> 0)
            SELECT json_build_object(
              'oid', t.oid::bigint, 'name', format_type(t.oid, NULL), 'enumeration', t.typtype = 'e',
              'base', t.typbasetype::bigint, 'baseModifier', t.typtypmod,
              'element', coalesce((SELECT e.oid::bigint FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid AND e.typdelim = ','), 0),
              'parts', ARRAY(SELECT part::bigint FROM (%1$s) parts(part) WHERE part <> 0),
              'spellings', (SELECT coalesce(json_object_agg(key, value), '{}') FROM (
                SELECT 'label ' || oid, enumlabel::text FROM pg_enum WHERE enumtypid = t.oid
                UNION ALL SELECT 'fields ' || t.oid, string_agg(attnum::text, ',' ORDER BY attnum) FROM pg_attribute
                  WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped HAVING count(*) > 0) each(key, value)))
            FROM reached JOIN pg_type t USING (oid)""".formatted("""
            VALUES (t.typbasetype), (t.typelem)
            UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
            UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)""");

    private static final long CHARACTER = 1042;
    private static final long NUMERIC = 1700;
    private static final int MODIFIER_HEADER = 4;
    /** By the oids that Postgres fixes for its built-in types. */
    private static final Map<Long, DataType> TWINS = Map.ofEntries(
            Map.entry(16L, DataType.Primitive.BOOLEAN),
            Map.entry(17L, DataType.Primitive.BLOB),
            Map.entry(19L, DataType.Primitive.VARCHAR),
            Map.entry(20L, DataType.Primitive.BIGINT),
            Map.entry(21L, DataType.Primitive.SMALLINT),
            Map.entry(23L, DataType.Primitive.INTEGER),
            Map.entry(25L, DataType.Primitive.VARCHAR),
            Map.entry(26L, DataType.Primitive.BIGINT),
            Map.entry(700L, DataType.Primitive.REAL),
            Map.entry(701L, DataType.Primitive.DOUBLE),
            Map.entry(1043L, DataType.Primitive.VARCHAR),
            Map.entry(1082L, DataType.Primitive.DATE),
            Map.entry(1083L, DataType.Primitive.TIME),
            Map.entry(1114L, DataType.Primitive.TIMESTAMP),
            Map.entry(1184L, DataType.Primitive.TIMESTAMPTZ),
            Map.entry(2950L, DataType.Primitive.UUID));

    private final Map<Long, Type> types;

    SourceTypes(List<Type> types) {
        this.types = types.stream().collect(Collectors.toMap(Type::oid, type -> type));
    }

    Mapped map(long oid, int modifier) {
        Type type = requireNonNull(types.get(oid));
        DataType twin = TWINS.get(oid);
        if (twin != null) {
            return new Mapped(twin, null);
        }
        if (type.base() != 0) {
            return map(type.base(), type.baseModifier());
        }
        if (type.element() != 0) {
            Mapped element = map(type.element(), modifier);
            return element.type() instanceof DataType.ListOf
                    ? text("An array of arrays arrives as Postgres's text for it.")
                    : new Mapped(new DataType.ListOf(element.type()), element.notice());
        }
        if (oid == NUMERIC) {
            return numeric(modifier);
        }
        if (oid == CHARACTER) {
            return text("character(n) arrives with its padding, which counts in comparisons here: use rtrim().");
        }
        return text(
                type.enumeration()
                        ? "The enum " + type.name() + " arrives as its labels, which sort as text."
                        : "The type " + type.name() + " arrives as Postgres's text for it.");
    }

    private static Mapped numeric(int modifier) {
        int precision = (modifier - MODIFIER_HEADER) >> 16;
        // A negative scale shows here as one above 1000.
        int scale = (modifier - MODIFIER_HEADER) & 0x7ff;
        return modifier >= MODIFIER_HEADER && precision <= DataType.Decimal.MAX_PRECISION && scale <= precision
                ? new Mapped(new DataType.Decimal(precision, scale), null)
                : text(
                        "A numeric that may not fit 38 digits arrives as its exact text, which sorts as text: CAST it to DECIMAL(p, s) to compute with it.");
    }

    private static Mapped text(String notice) {
        return new Mapped(DataType.Primitive.VARCHAR, notice);
    }

    /** Those of the type and of all its parts. */
    Map<String, String> spellings(long oid) {
        Type type = requireNonNull(types.get(oid));
        Map<String, String> all = new HashMap<>(type.spellings());
        type.parts().forEach(part -> all.putAll(spellings(part)));
        return all;
    }
}

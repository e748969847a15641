package io.streamhouse.connectors.flink.type;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** The type mapping. Flink has no UUID, and its TIME loses microseconds, so both are text. */
public final class FlinkTypes {
    public static final int MICROSECOND_DIGITS = 6;

    private FlinkTypes() {}

    public static org.apache.flink.table.types.DataType toFlink(DataType type) {
        if (type instanceof DataType.ListOf list) {
            return DataTypes.ARRAY(toFlink(list.element()));
        }
        if (type instanceof DataType.Decimal decimal) {
            return DataTypes.DECIMAL(decimal.precision(), decimal.scale());
        }
        return switch ((Primitive) type) {
            case BOOLEAN -> DataTypes.BOOLEAN();
            case SMALLINT -> DataTypes.SMALLINT();
            case INTEGER -> DataTypes.INT();
            case BIGINT -> DataTypes.BIGINT();
            case REAL -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case VARCHAR, UUID, TIME -> DataTypes.STRING();
            case BLOB -> DataTypes.BYTES();
            case DATE -> DataTypes.DATE();
            case TIMESTAMP -> DataTypes.TIMESTAMP(MICROSECOND_DIGITS);
            case TIMESTAMPTZ -> DataTypes.TIMESTAMP_LTZ(MICROSECOND_DIGITS);
        };
    }

    /** The type of the rows that {@link FlinkRows} makes of these columns. */
    public static RowType rowType(List<Column> columns) {
        return new RowType(columns.stream()
                .map(column -> new RowType.RowField(
                        column.name(), toFlink(column.type()).getLogicalType()))
                .toList());
    }

    /** The type that stores a Flink column. Fails with {@code NOT_SUPPORTED} if none does. */
    public static DataType fromFlink(String column, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> Primitive.BOOLEAN;
            case TINYINT, SMALLINT -> Primitive.SMALLINT;
            case INTEGER -> Primitive.INTEGER;
            case BIGINT -> Primitive.BIGINT;
            case FLOAT -> Primitive.REAL;
            case DOUBLE -> Primitive.DOUBLE;
            case DECIMAL -> new DataType.Decimal(((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
            case CHAR, VARCHAR -> Primitive.VARCHAR;
            case BINARY, VARBINARY -> Primitive.BLOB;
            case DATE -> Primitive.DATE;
            case TIME_WITHOUT_TIME_ZONE -> Primitive.TIME;
            case TIMESTAMP_WITHOUT_TIME_ZONE -> Primitive.TIMESTAMP;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Primitive.TIMESTAMPTZ;
            case ARRAY -> {
                LogicalType element = ((ArrayType) type).getElementType();
                if (element instanceof ArrayType) {
                    throw unsupported(column, type);
                }
                yield new DataType.ListOf(fromFlink(column, element));
            }
            default -> throw unsupported(column, type);
        };
    }

    private static StreamhouseException unsupported(String column, LogicalType type) {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                "Column " + column + " has Flink's type " + type.asSummaryString() + ", which Streamhouse cannot store",
                "Select its parts as columns, or make it text with JSON_STRING() or CAST.");
    }
}

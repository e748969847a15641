package io.streamhouse.sql.promql;

import static io.streamhouse.sql.promql.Expression.Type.RANGE;
import static io.streamhouse.sql.promql.Expression.Type.SCALAR;
import static io.streamhouse.sql.promql.Expression.Type.TEXT;
import static io.streamhouse.sql.promql.Expression.Type.VECTOR;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.Expression.Edge;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Series;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.antlr.v4.runtime.Token;

/** Every function and aggregation of PromQL, by name. */
public final class Functions {
    private static final int MANY = 1_000;
    private static final Set<String> FOR_NATIVE_HISTOGRAMS =
            Set.of("histogram_avg", "histogram_count", "histogram_sum", "histogram_stddev", "histogram_stdvar");
    private static final Map<String, Function> ALL = new TreeMap<>();

    /** What a function does. */
    interface Body {
        List<Series> apply(Arguments arguments);
    }

    /**
     * A function or an aggregation.
     *
     * @param parameters the last one stands for any further arguments
     * @param edges those that its range may have
     */
    record Function(
            String name,
            Expression.Type result,
            List<Expression.Type> parameters,
            int fewest,
            int most,
            boolean aggregates,
            Set<Edge> edges,
            Body body) {
        Expression.Type parameter(int index) {
            return parameters.get(Math.min(index, parameters.size() - 1));
        }

        String arity() {
            return (fewest == most ? "" : fewest + " to ")
                    + most
                    + (most == 1 && fewest == 1 ? " argument" : " arguments");
        }
    }

    static {
        addAggregations();
        addRanges();
        addMathematics();
        addTimes();
        addOthers();
    }

    private Functions() {}

    /** Of the functions, in order. */
    public static List<String> names() {
        return ALL.values().stream()
                .filter(each -> !each.aggregates)
                .map(Function::name)
                .toList();
    }

    public static List<String> aggregations() {
        return ALL.values().stream()
                .filter(Function::aggregates)
                .map(Function::name)
                .toList();
    }

    /** The words of the language that are neither. */
    public static List<String> keywords() {
        return List.of(
                "and or unless atan2 by without on ignoring group_left group_right bool offset anchored smoothed fill fill_left fill_right"
                        .split(" "));
    }

    /** Only the name of an aggregation may have any letter case. */
    static Function named(Token token) {
        String name = token.getText();
        Function function = ALL.get(name.toLowerCase(Locale.ROOT));
        if (function != null && (function.aggregates || function.name.equals(name))) {
            return function;
        }
        if (FOR_NATIVE_HISTOGRAMS.contains(name)) {
            throw Syntax.needsNativeHistograms(token);
        }
        throw new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                "The function " + Refusals.shown(name) + " at " + Syntax.place(token)
                        + " does not exist or is not supported",
                Spelling.suggest(name, ALL.keySet(), "sys.vocabulary lists the functions."));
    }

    private static void addAggregations() {
        statistic("sum", Statistics::sum);
        statistic("avg", Statistics::mean);
        statistic("min", Statistics::least);
        statistic("max", Statistics::greatest);
        statistic("count", (values, from, to) -> to - from);
        statistic("stddev", Statistics::deviation);
        statistic("stdvar", Statistics::variance);
        aggregation("group", call -> Aggregations.reduce(call, step -> (values, from, to) -> 1), VECTOR);
        aggregation("quantile", Aggregations::quantile, SCALAR, VECTOR);
        aggregation("count_values", Aggregations::countValues, TEXT, VECTOR);
        aggregation("topk", call -> Aggregations.first(call, -1), SCALAR, VECTOR);
        aggregation("bottomk", call -> Aggregations.first(call, 1), SCALAR, VECTOR);
        aggregation("limitk", call -> Aggregations.first(call, 0), SCALAR, VECTOR);
        aggregation("limit_ratio", Aggregations::ratio, SCALAR, VECTOR);
    }

    private static void addRanges() {
        range("rate", window -> Trends.change(window, true, true), Edge.ANCHORED, Edge.SMOOTHED);
        range("increase", window -> Trends.change(window, true, false), Edge.ANCHORED, Edge.SMOOTHED);
        range("delta", window -> Trends.change(window, false, false), Edge.ANCHORED, Edge.SMOOTHED);
        range("irate", window -> Trends.lastChange(window, true));
        range("idelta", window -> Trends.lastChange(window, false));
        range("resets", window -> Trends.steps(window, true), Edge.ANCHORED);
        range("changes", window -> Trends.steps(window, false), Edge.ANCHORED);
        range("deriv", Trends::slope);
        range("present_over_time", window -> 1);
        range("mad_over_time", window -> Statistics.medianDeviation(window.values, window.from, window.to));
        range("ts_of_first_over_time", window -> window.time(0) / 1000.0);
        range("ts_of_last_over_time", window -> window.time(window.size() - 1) / 1000.0);
        range(
                "ts_of_min_over_time",
                window -> window.times[Statistics.placeOfExtreme(window.values, window.from, window.to, -1)] / 1000.0);
        range(
                "ts_of_max_over_time",
                window -> window.times[Statistics.placeOfExtreme(window.values, window.from, window.to, 1)] / 1000.0);
        vector("first_over_time", call -> call.ranges(0).map(false, window -> window.value(0)), RANGE);
        vector("last_over_time", call -> call.ranges(0).map(false, window -> window.value(window.size() - 1)), RANGE);
        vector(
                "absent_over_time",
                call -> LabelFunctions.absent(call, call.ranges(0).map(true, window -> 1)),
                RANGE);
        vector("quantile_over_time", Functions::quantileOverTime, SCALAR, RANGE);
        vector("predict_linear", Functions::predict, RANGE, SCALAR);
        vector("double_exponential_smoothing", Functions::smooth, RANGE, SCALAR, SCALAR);
    }

    private static List<Series> quantileOverTime(Arguments call) {
        double[] quantile = call.quantile(0);
        return call.ranges(1)
                .map(true, window -> Statistics.quantile(quantile[window.step], window.values, window.from, window.to));
    }

    private static List<Series> predict(Arguments call) {
        double[] seconds = call.scalar(1);
        return call.ranges(0)
                .map(true, window -> Trends.prediction(window, call.grid().time(window.step), seconds[window.step]));
    }

    private static List<Series> smooth(Arguments call) {
        double[] smoothing = call.scalar(1);
        double[] trending = call.scalar(2);
        return call.ranges(0)
                .map(true, window -> Trends.smoothed(window, smoothing[window.step], trending[window.step]));
    }

    private static void addMathematics() {
        value("abs", Math::abs);
        value("ceil", Math::ceil);
        value("floor", Math::floor);
        value("sgn", Math::signum);
        value("sqrt", Math::sqrt);
        value("exp", Math::exp);
        value("ln", Math::log);
        value("log2", ValueFunctions::log2);
        value("log10", Math::log10);
        value("sin", Math::sin);
        value("cos", Math::cos);
        value("tan", Math::tan);
        value("asin", Math::asin);
        value("acos", Math::acos);
        value("atan", Math::atan);
        value("sinh", Math::sinh);
        value("cosh", Math::cosh);
        value("tanh", Math::tanh);
        value("asinh", ValueFunctions::asinh);
        value("acosh", ValueFunctions::acosh);
        value("atanh", ValueFunctions::atanh);
        value("rad", degrees -> degrees * Math.PI / 180);
        value("deg", radians -> radians * 180 / Math.PI);
        variadic("round", ValueFunctions::round, 2, VECTOR, SCALAR);
        vector("clamp", call -> ValueFunctions.clamp(call, 1, 2), VECTOR, SCALAR, SCALAR);
        vector("clamp_min", call -> ValueFunctions.clamp(call, 1, 0), VECTOR, SCALAR);
        vector("clamp_max", call -> ValueFunctions.clamp(call, 0, 1), VECTOR, SCALAR);
        scalar("pi", call -> call.generate(Labels.NONE, step -> Math.PI));
        choice("min_of", ValueFunctions::lesser);
        choice("max_of", ValueFunctions::greater);
    }

    private static void addTimes() {
        scalar("time", call -> call.generate(Labels.NONE, step -> call.grid().time(step) / 1000.0));
        asked("start", Times::start);
        asked("end", Times::end);
        asked("range", times -> times.end() - times.start());
        asked("step", times -> times.end() == times.start() ? 0 : times.step());
        vector("timestamp", ValueFunctions::timestamp, VECTOR);
        date("year", LocalDateTime::getYear);
        date("month", LocalDateTime::getMonthValue);
        date("days_in_month", time -> time.toLocalDate().lengthOfMonth());
        date("day_of_year", LocalDateTime::getDayOfYear);
        date("day_of_month", LocalDateTime::getDayOfMonth);
        date("day_of_week", time -> time.getDayOfWeek().getValue() % 7);
        date("hour", LocalDateTime::getHour);
        date("minute", LocalDateTime::getMinute);
    }

    private static void addOthers() {
        vector("histogram_quantile", Histograms::quantile, SCALAR, VECTOR);
        vector("histogram_fraction", Histograms::fraction, SCALAR, SCALAR, VECTOR);
        variadic("histogram_quantiles", Histograms::quantiles, 12, VECTOR, TEXT, SCALAR, SCALAR);
        vector("label_replace", LabelFunctions::replace, VECTOR, TEXT, TEXT, TEXT, TEXT);
        variadic("label_join", LabelFunctions::join, MANY, VECTOR, TEXT, TEXT, TEXT);
        variadic(Info.NAME, Info::apply, 2, VECTOR, VECTOR);
        vector("absent", call -> LabelFunctions.absent(call, call.vector(0)), VECTOR);
        vector("vector", call -> call.vector(0), SCALAR);
        scalar("scalar", ValueFunctions::scalar, VECTOR);
        vector("sort", call -> sorted(call, Aggregations.byValue(0, 1)), VECTOR);
        vector("sort_desc", call -> sorted(call, Aggregations.byValue(0, -1)), VECTOR);
        variadic("sort_by_label", call -> sorted(call, LabelFunctions.order(call)), MANY, VECTOR, TEXT);
        variadic(
                "sort_by_label_desc",
                call -> sorted(call, LabelFunctions.order(call).reversed()),
                MANY,
                VECTOR,
                TEXT);
    }

    private static List<Series> sorted(Arguments call, Comparator<Series> order) {
        return call.grid().count() > 1
                ? call.vector(0)
                : call.vector(0).stream().sorted(order).toList();
    }

    /** An aggregation, and its function over time. */
    private static void statistic(String name, Statistics.Statistic statistic) {
        aggregation(name, call -> Aggregations.reduce(call, step -> statistic), VECTOR);
        range(name + "_over_time", window -> statistic.of(window.values, window.from, window.to));
    }

    private static void aggregation(String name, Body body, Expression.Type... parameters) {
        ALL.put(
                name,
                new Function(
                        name, VECTOR, List.of(parameters), parameters.length, parameters.length, true, Set.of(), body));
    }

    private static void range(String name, ToDoubleFunction<Window> function, Edge... edges) {
        Body body = call -> call.ranges(0).map(true, function);
        ALL.put(name, new Function(name, VECTOR, List.of(RANGE), 1, 1, false, EnumSet.of(Edge.NOTHING, edges), body));
    }

    private static void value(String name, DoubleUnaryOperator function) {
        vector(name, call -> call.map(call.vector(0), (value, step) -> function.applyAsDouble(value)), VECTOR);
    }

    private static void date(String name, ToIntFunction<LocalDateTime> part) {
        variadic(name, call -> ValueFunctions.date(call, part), 1, VECTOR);
    }

    private static void asked(String name, ToLongFunction<Times> millis) {
        scalar(
                name,
                call -> call.generate(
                        Labels.NONE, step -> millis.applyAsLong(call.evaluator().times()) / 1000.0));
    }

    private static void choice(String name, DoubleBinaryOperator choose) {
        Body body = call -> {
            double[] one = call.scalar(0);
            double[] other = call.scalar(1);
            return call.generate(Labels.NONE, step -> choose.applyAsDouble(one[step], other[step]));
        };
        scalar(name, body, SCALAR, SCALAR);
    }

    private static void scalar(String name, Body body, Expression.Type... parameters) {
        add(name, SCALAR, parameters.length, parameters.length, body, parameters);
    }

    private static void vector(String name, Body body, Expression.Type... parameters) {
        add(name, VECTOR, parameters.length, parameters.length, body, parameters);
    }

    /** The last parameter may be left out, or repeated. */
    private static void variadic(String name, Body body, int most, Expression.Type... parameters) {
        add(name, VECTOR, parameters.length - 1, most, body, parameters);
    }

    private static void add(
            String name, Expression.Type result, int fewest, int most, Body body, Expression.Type... parameters) {
        ALL.put(name, new Function(name, result, List.of(parameters), fewest, most, false, Set.of(Edge.NOTHING), body));
    }
}

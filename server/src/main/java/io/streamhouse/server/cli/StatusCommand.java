package io.streamhouse.server.cli;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        sortOptions = false,
        header = "Show sources, tables, freshness against SLA, and jobs.",
        description = "A script can read the same from sys.sources, sys.tables, sys.freshness and sys.jobs.",
        footerHeading = "%nExamples:%n",
        footer = {"  streamhouse status", "  streamhouse status --demo"})
final class StatusCommand implements Runnable {
    private final Console console;
    private final List<String> problems = new ArrayList<>();

    @Mixin
    private final ServerOptions server = new ServerOptions();

    StatusCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        ServerClient client = server.connect(console);
        List<Row> sources = client.rows("SELECT * FROM sys.sources ORDER BY name");
        List<Row> tables = client.rows("SELECT * FROM sys.tables ORDER BY schema_name, table_name");
        Map<String, Row> freshness = new HashMap<>();
        client.rows("SELECT * FROM sys.freshness")
                .forEach(row -> freshness.put(row.text("tier") + " " + row.table(), row));
        List<Row> jobs = client.rows("SELECT * FROM sys.jobs ORDER BY name");
        long notices = client.rows("SELECT count(*) AS notices FROM sys.notices")
                .get(0)
                .number("notices");

        console.print("Streamhouse at " + client.url());
        if (sources.isEmpty()) {
            console.print(
                    "\nNo sources yet. Add one in the SQL shell:\n  CREATE SOURCE shop FROM POSTGRES 'postgresql://user:password@host:5432/database';");
        }
        section(
                List.of("source", "kind", "state", "log held", "url"),
                sources,
                source -> List.of(
                        source.text("name"),
                        source.text("kind"),
                        source.text("state"),
                        source.text("retained_log_bytes").isEmpty()
                                ? ""
                                : Figures.bytes(source.number("retained_log_bytes")),
                        source.text("url")));
        section(
                List.of("table", "state", "lake", "lake rows", "hot lag / SLA", "warm lag / SLA", "cold lag / SLA"),
                tables,
                table -> List.of(
                        table.table(),
                        state(table),
                        table.text("lake"),
                        table.text("warm_rows").isEmpty() ? "" : Figures.count(table.number("warm_rows")),
                        Figures.lag(freshness.get("hot " + table.table())),
                        Figures.lag(freshness.get("warm " + table.table())),
                        Figures.lag(freshness.get("cold " + table.table()))));
        section(
                List.of("job", "kind", "state"),
                jobs,
                job -> List.of(job.text("name"), job.text("kind"), job.text("state")));

        for (Row source : sources) {
            CopyProgress progress = CopyProgress.of(tables.stream()
                    .filter(table -> table.text("source_name").equals(source.text("name")))
                    .toList());
            if (!progress.isDone()) {
                console.print("\n" + Printable.of("Copying " + source.text("name") + " " + progress.bar()));
            }
        }
        if (!problems.isEmpty()) {
            console.print("\nProblems\n" + String.join("\n", problems));
        }
        if (notices > 0) {
            console.print("\nsys.notices has " + Figures.count(notices) + (notices == 1 ? " notice" : " notices")
                    + " on how columns and tables were mapped.");
        }
    }

    private void section(List<String> headings, List<Row> rows, Function<Row, List<String>> texts) {
        if (rows.isEmpty()) {
            return;
        }
        console.print("");
        TableFormat table = new TableFormat(line -> console.print(line.stripTrailing()));
        table.begin(headings.stream()
                .map(name -> new RowSink.Heading(name, name.endsWith("rows") ? "BIGINT" : "VARCHAR"))
                .toList());
        for (Row row : rows) {
            List<String> cells = texts.apply(row);
            table.row(cells.stream().map(Cell::of).toList());
            if (!row.text("error").isEmpty()) {
                problems.add(Printable.of("  " + headings.get(0) + " " + cells.get(0) + ": " + row.text("error")));
            }
        }
        table.end();
    }

    private static String state(Row table) {
        CopyProgress progress = CopyProgress.of(List.of(table));
        return table.text("state") + (progress.isDone() ? "" : " " + progress.percent() + "%");
    }
}

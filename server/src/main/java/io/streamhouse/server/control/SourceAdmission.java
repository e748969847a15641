package io.streamhouse.server.control;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.SourceRules;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.sql.syntax.Command;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** What a new source must pass. CREATE SOURCE stops at the first failure, and CHECK SOURCE lists every check. */
final class SourceAdmission {
    /** A source that may be created, and those of its options that are not its connector's own. */
    record Admitted(Connector.Checked checked, Map<String, String> options) {}

    private final SourceRules sources;
    private final Consumer<Map<String, String>> checkOptions;

    SourceAdmission(SourceRules sources, Consumer<Map<String, String>> checkOptions) {
        this.sources = sources;
        this.checkOptions = checkOptions;
    }

    Admitted admit(Principal principal, Command.CreateSource create, Connector connector, Checklist checks) {
        Map<String, String> own = new HashMap<>(create.options());
        own.keySet().retainAll(connector.options());
        Map<String, String> options = new HashMap<>(create.options());
        options.keySet().removeAll(connector.options());

        checks.begin("The name is valid and free");
        sources.requireNameFree(principal, create.name());
        checks.begin("The options are valid");
        checkOptions.accept(options);
        checks.begin("The URL is valid and allowed");
        Connector.Checked checked = connector.check(create.name(), create.url(), create.tables(), own, checks);
        checked.warnings().forEach(warning -> checks.warn("Notice", warning));
        checks.begin("Its schemas are free here");
        sources.requireSchemasFree(principal, create.name(), checked.schemas());
        return new Admitted(checked, options);
    }

    SystemTable list(Principal principal, Command.CreateSource create, Connector connector) {
        Rows rows = new Rows("check_name, state, message, hint");
        Checklist.record(checks -> admit(principal, create, connector, checks))
                .forEach(item -> rows.add(item.name(), item.state(), item.message(), item.hint()));
        return rows.build();
    }
}

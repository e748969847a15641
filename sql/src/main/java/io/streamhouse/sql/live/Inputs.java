package io.streamhouse.sql.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import java.util.List;

/** The tables that one run read, and where each stood. */
public final class Inputs {
    private final List<TableReference> references;
    private final List<JsonNode> contents;
    private final List<Policy> policies;

    /** There is a plan and a policy for each reference. */
    public Inputs(List<TableReference> references, List<ReadPlan> plans, List<Policy> policies) {
        this.policies = List.copyOf(policies);
        this.references = List.copyOf(references);
        this.contents = contents(plans);
    }

    /** Fails as a query would, if the session can no longer read them. */
    public boolean haveChanged(ReadCatalog catalog, Session session) {
        if (references.isEmpty()) {
            return false;
        }
        try (QueryPlan now = catalog.planWithPolicies(session, references, List.of())) {
            return !contents(now.tables()).equals(contents)
                    || !now.tables().stream()
                            .map(plan -> now.policy(plan.table(), plan.schema()))
                            .toList()
                            .equals(policies);
        }
    }

    private static List<JsonNode> contents(List<ReadPlan> plans) {
        return plans.stream().map(Inputs::contents).toList();
    }

    /** Takes away what cannot change the rows, so that any other part of a plan counts as a change. */
    private static JsonNode contents(ReadPlan plan) {
        ObjectNode contents = Json.MAPPER.valueToTree(plan);
        contents.remove(List.of("tier", "lake", "tail", "asOfMicros"));
        ReadPlan.Tail tail = plan.tail();
        LakeSnapshot lake = plan.lake();
        if (tail != null) {
            contents.put("generation", tail.to().generation())
                    .put("offset", tail.to().offset());
        } else if (lake != null) {
            contents.put("generation", lake.cut().generation())
                    .put("offset", lake.cut().offset());
        }
        return contents;
    }
}

/** Who may do what: workspaces, users, roles, grants, policies, lineage and the audit log. */
package io.streamhouse.catalog.service.access;

/** Privileges, and the policy that a read plan carries. */
package io.streamhouse.catalog.access;

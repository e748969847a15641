/** The rules by which the catalog changes. */
package io.streamhouse.catalog.service;

/** Turns names into read plans, and pins what they read. */
package io.streamhouse.catalog.service.read;

/** Errors, and the units and spellings that every module shares. */
package io.streamhouse.catalog;

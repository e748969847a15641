/** Turns a view's query into a plan that can be kept up to date from changes alone, or says why there is none. */
package io.streamhouse.sql.view;

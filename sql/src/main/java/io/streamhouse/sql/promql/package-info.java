/** PromQL: its parser, its functions and its evaluator, which know nothing of where samples are kept. */
package io.streamhouse.sql.promql;

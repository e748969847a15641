/** The fault suite: a load with a model of its own, the faults, and the checks during and after them. */
package io.streamhouse.e2e.faults;

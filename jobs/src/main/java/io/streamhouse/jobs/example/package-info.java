/** A job of the kind that users write. It is packaged as a jar of its own, and the server does not have it. */
package io.streamhouse.jobs.example;

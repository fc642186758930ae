/**
 * What every client needs beside its codec. A {@link io.gyre.client.Client} pipelines requests on connections that it
 * opens, greets and replaces by itself, and matches the replies. A {@link io.gyre.client.Pool} lends connections of any
 * kind to one user at a time. Both use only the public API, and take time and randomness from their loops.
 */
@NullMarked
package io.gyre.client;

import org.jspecify.annotations.NullMarked;

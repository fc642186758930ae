/**
 * Ready-made layers for a pipeline. {@link io.gyre.codec.Codecs} cuts a stream into lines, frames or large bodies and
 * puts them together again. Everything here uses only the public API, as a codec of your own would.
 */
package io.gyre.codec;

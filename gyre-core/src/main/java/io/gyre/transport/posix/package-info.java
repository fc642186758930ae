/**
 * The C library through the Foreign Function API: what epoll, io_uring and kqueue share.
 *
 * <p>Call {@link io.gyre.transport.posix.Platform#require} first. Every number that comes from a C header is in {@code
 * Abi}, {@code StructField} or {@code Errno}, whose rows {@code .ci/abi} checks against the real headers of each
 * platform.
 */
package io.gyre.transport.posix;

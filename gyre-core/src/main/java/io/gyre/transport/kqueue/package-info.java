/** The kqueue of macOS, under the readiness driver. */
package io.gyre.transport.kqueue;

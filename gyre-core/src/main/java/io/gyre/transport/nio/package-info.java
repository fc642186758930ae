/** The JDK's selectors and channels under the readiness driver. It needs no native access, and runs everywhere. */
package io.gyre.transport.nio;

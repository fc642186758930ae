/** What the JDK's sockets and the system's have in common, and how both report a failure. */
package io.gyre.transport.socket;

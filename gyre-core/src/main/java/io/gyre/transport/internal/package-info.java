/** What Gyre's other layers and modules need of a transport's insides. */
package io.gyre.transport.internal;

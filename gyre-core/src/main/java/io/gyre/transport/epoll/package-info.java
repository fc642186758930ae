/** Linux's epoll, edge-triggered, under the readiness driver. */
package io.gyre.transport.epoll;

package io.gyre.bench.soak;

import java.net.InetSocketAddress;
import java.util.List;
import javax.net.ssl.SSLContext;

/** Where the server listens, and a context that trusts it. */
record Target(List<InetSocketAddress> plain, InetSocketAddress secure, SSLContext trust) {}

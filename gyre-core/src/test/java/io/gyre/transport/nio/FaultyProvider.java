package io.gyre.transport.nio;

import java.io.IOException;
import java.net.ProtocolFamily;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.Set;

/** The JDK's provider, with selectors that a test can break. */
final class FaultyProvider extends SelectorProvider {
    enum Fault {
        NONE,
        /** Every select returns at once and reports nothing. */
        SPINS,
        THROWS
    }

    private final SelectorProvider real = SelectorProvider.provider();

    Fault faultOfNewSelectors = Fault.NONE;
    boolean outOfDescriptors;
    Breakable latest;

    final class Breakable extends AbstractSelector {
        Fault fault = faultOfNewSelectors;

        private final Selector inner = real.openSelector();

        Breakable() throws IOException {
            super(FaultyProvider.this);
        }

        private boolean works() throws IOException {
            if (fault == Fault.THROWS) {
                throw new IOException("injected");
            }
            return fault == Fault.NONE;
        }

        @Override
        public int selectNow() throws IOException {
            return works() ? inner.selectNow() : 0;
        }

        @Override
        public int select(long timeout) throws IOException {
            return works() ? inner.select(timeout) : 0;
        }

        @Override
        public int select() throws IOException {
            return select(0);
        }

        @Override
        protected SelectionKey register(AbstractSelectableChannel channel, int ops, Object attachment) {
            try {
                return channel.register(inner, ops, attachment);
            } catch (ClosedChannelException e) {
                throw new AssertionError("the caller has checked", e);
            }
        }

        @Override
        public Set<SelectionKey> keys() {
            return inner.keys();
        }

        @Override
        public Set<SelectionKey> selectedKeys() {
            return inner.selectedKeys();
        }

        @Override
        public Selector wakeup() {
            inner.wakeup();
            return this;
        }

        @Override
        protected void implCloseSelector() throws IOException {
            inner.close();
        }
    }

    @Override
    public AbstractSelector openSelector() throws IOException {
        if (outOfDescriptors) {
            throw new IOException("Too many open files");
        }
        latest = new Breakable();
        return latest;
    }

    @Override
    public DatagramChannel openDatagramChannel() throws IOException {
        return real.openDatagramChannel();
    }

    @Override
    public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
        return real.openDatagramChannel(family);
    }

    @Override
    public Pipe openPipe() throws IOException {
        return real.openPipe();
    }

    @Override
    public ServerSocketChannel openServerSocketChannel() throws IOException {
        return real.openServerSocketChannel();
    }

    @Override
    public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
        return real.openServerSocketChannel(family);
    }

    @Override
    public SocketChannel openSocketChannel() throws IOException {
        return real.openSocketChannel();
    }

    @Override
    public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
        return real.openSocketChannel(family);
    }
}

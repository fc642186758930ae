package io.gyre.netty;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;

/** A loopback listener whose backlog is full, so that a connect to it hangs. */
public final class SilentListener implements AutoCloseable {
    private final ServerSocket listener;
    private final List<Socket> fillers = new ArrayList<>();

    public SilentListener(int port) throws IOException {
        listener = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.1"));
        while (fillers.size() < 16) {
            fillers.add(new Socket());
            try {
                fillers.getLast().connect(address(), 100);
            } catch (SocketTimeoutException e) {
                return;
            }
        }
        close();
        throw new IOException("the backlog did not fill");
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket filler : fillers) {
            filler.close();
        }
    }
}

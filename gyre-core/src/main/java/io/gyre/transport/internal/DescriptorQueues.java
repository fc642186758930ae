package io.gyre.transport.internal;

import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/** The descriptors that travel beside a Unix domain connection's bytes. For the socket's loop. */
public interface DescriptorQueues {
    /** Reads a socket's queues. It is an option, so that the layers in between need not know of descriptors. */
    SocketOption<DescriptorQueues> OPTION = new SocketOption<>() {
        @Override
        public String name() {
            return "SCM_RIGHTS";
        }

        @Override
        public Class<DescriptorQueues> type() {
            return DescriptorQueues.class;
        }
    };

    /** Has a copy leave with the next bytes that are sent. */
    void attach(Descriptor descriptor) throws IOException;

    /** The oldest that has arrived, or null. */
    @Nullable
    Descriptor take() throws IOException;
}

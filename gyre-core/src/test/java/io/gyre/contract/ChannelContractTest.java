package io.gyre.contract;

import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("io.gyre.transport.TestTransports#real")
class ChannelContractTest extends ChannelContract {
    private final Rig rig;
    private final EventLoopGroup clients;

    ChannelContractTest(Transport transport) {
        rig = new Rig(transport);
        clients = rig.newGroup(1);
    }

    @Override
    protected EventLoopGroup serverGroup() {
        return rig.group();
    }

    @Override
    protected EventLoopGroup clientGroup() {
        return clients;
    }

    @Override
    protected String host() {
        return Rig.HOST;
    }

    @AfterEach
    void lookForLeaks() throws IOException {
        rig.close();
    }
}

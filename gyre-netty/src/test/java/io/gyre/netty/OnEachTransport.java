package io.gyre.netty;

import io.gyre.transport.Transport;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a subclass's tests on each transport that works here, with a fresh rig. */
@ParameterizedClass
@MethodSource("io.gyre.transport.TestTransports#real")
abstract class OnEachTransport {
    @Parameter
    Transport transport;

    final Recorder recorder = new Recorder();
    Rig rig;

    @BeforeEach
    final void openRig() {
        rig = new Rig(transport);
    }

    @AfterEach
    final void closeRig() throws IOException {
        rig.close();
    }
}

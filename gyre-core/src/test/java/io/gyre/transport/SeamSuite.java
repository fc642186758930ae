package io.gyre.transport;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each test on every transport, with a fresh rig that must end with nothing leaked. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.gyre.transport.TestTransports#real")
abstract class SeamSuite {
    @Parameter
    Transport transport;

    Rig rig;

    @BeforeEach
    void openRig() throws IOException {
        rig = new Rig(transport);
    }

    @AfterEach
    void closeRig() throws IOException {
        rig.close();
    }
}

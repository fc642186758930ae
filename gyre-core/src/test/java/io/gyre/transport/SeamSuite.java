package io.gyre.transport;

import io.gyre.transport.uring.TestRings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each test on every transport, with a fresh rig that must end with nothing leaked. */
@ParameterizedClass(name = "{0}")
@MethodSource("transports")
abstract class SeamSuite {
    @Parameter
    Transport transport;

    Rig rig;

    static List<Transport> transports() {
        List<Transport> all = new ArrayList<>(TestTransports.real());
        if (all.stream().anyMatch(each -> each.name().equals("io_uring"))) {
            all.add(TestRings.tiny());
        }
        return all;
    }

    @BeforeEach
    void openRig() throws IOException {
        rig = new Rig(transport);
    }

    @AfterEach
    void closeRig() throws IOException {
        rig.close();
    }
}

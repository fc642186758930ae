package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.netty.util.Version;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** For the runs in which the {@code netty-suite} profile replaces Netty with the version in a property. */
class NettyVersionTest {
    private static final String PROPERTY = "gyre.test.netty";

    @Test
    @EnabledIfSystemProperty(named = PROPERTY, matches = ".+")
    void theRunHasTheVersionThatItAskedFor() {
        assertThat(Version.identify().values())
                .extracting(Version::artifactVersion)
                .containsOnly(System.getProperty(PROPERTY));
    }

    @Test
    @EnabledIfSystemProperty(named = PROPERTY, matches = "4\\.1\\..+")
    void anOlderNettyIsRefusedAtOnce() {
        assertThatIllegalStateException()
                .isThrownBy(GyreEventLoopGroup::new)
                .withMessageContainingAll("4.2.0.Final or later", System.getProperty(PROPERTY));
    }
}

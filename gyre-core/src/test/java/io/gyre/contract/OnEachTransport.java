package io.gyre.contract;

import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** In place of {@code @Test}: runs a method once on each real transport, with a {@link Rig} as a parameter. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(OnEachTransport.Runs.class)
public @interface OnEachTransport {
    /** Makes one run for each transport. */
    final class Runs implements TestTemplateInvocationContextProvider {
        private static final List<Transport> TRANSPORTS = TestTransports.real();

        @Override
        public boolean supportsTestTemplate(ExtensionContext context) {
            return true;
        }

        @Override
        public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
            return TRANSPORTS.stream().map(Run::new);
        }

        private record Run(Transport transport) implements TestTemplateInvocationContext, ParameterResolver {
            @Override
            public String getDisplayName(int index) {
                return transport.name();
            }

            @Override
            public List<Extension> getAdditionalExtensions() {
                return List.of(this);
            }

            @Override
            public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
                return parameter.getParameter().getType() == Rig.class;
            }

            @Override
            public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
                // The store closes the rig after the test, which is when it looks for leaks.
                return context.getStore(ExtensionContext.Namespace.create(Run.class))
                        .computeIfAbsent(Rig.class, _ -> new Rig(transport), Rig.class);
            }
        }
    }
}

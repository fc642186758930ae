package io.gyre.sim;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** What makes {@link SimulationTest} work. */
final class SimulationExtension implements TestTemplateInvocationContextProvider {
    private static final String SEED = "gyre.sim.seed";
    private static final String SEEDS = "gyre.sim.seeds";
    private static final String MAX_SEEDS = "gyre.sim.maxSeeds";

    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), SimulationTest.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        long declared = AnnotationSupport.findAnnotation(context.getTestMethod(), SimulationTest.class)
                .orElseThrow()
                .seeds();
        Optional<Long> first = number(context, SEED);
        long usual = Math.min(declared, number(context, MAX_SEEDS).orElse(declared));
        long count = number(context, SEEDS).orElse(first.isPresent() ? 1 : usual);
        if (count < 1) {
            throw new ExtensionConfigurationException("the number of seeds must be positive, not " + count);
        }
        AtomicBoolean failed = new AtomicBoolean();
        return LongStream.iterate(first.orElse(1L), seed -> seed + 1)
                .limit(count)
                .takeWhile(_ -> !failed.get())
                .mapToObj(seed -> new Run(new Simulation(seed), failed));
    }

    private static Optional<Long> number(ExtensionContext context, String key) {
        return context.getConfigurationParameter(key).map(text -> {
            try {
                return Long.parseLong(text.strip());
            } catch (NumberFormatException e) {
                throw new ExtensionConfigurationException(key + " must be a whole number, not \"" + text + "\"", e);
            }
        });
    }

    private record Run(Simulation simulation, AtomicBoolean failed)
            implements TestTemplateInvocationContext, ParameterResolver, InvocationInterceptor {
        @Override
        public String getDisplayName(int invocationIndex) {
            return simulation.toString();
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Simulation.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return simulation;
        }

        @Override
        public void interceptTestTemplateMethod(
                Invocation<@Nullable Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
            try {
                simulation.execute(_ -> test.proceed(), " (replay it with -D" + SEED + "=" + simulation.seed() + ")");
            } catch (SimulationFailure failure) {
                if (failure.getCause() instanceof TestAbortedException assumption) {
                    throw assumption;
                }
                failed.set(true);
                throw failure;
            }
        }
    }
}

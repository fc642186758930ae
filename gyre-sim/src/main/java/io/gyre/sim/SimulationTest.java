package io.gyre.sim;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit test once for each seed from 1 up, and stops at the first that fails. The method takes the {@link
 * Simulation} as a parameter, and its thread is the simulation's. System properties, or JUnit's configuration, change
 * the seeds:
 *
 * <ul>
 *   <li>{@code gyre.sim.seed} replays that one seed;
 *   <li>{@code gyre.sim.seeds} replaces {@link #seeds()}, and with {@code gyre.sim.seed} runs that many from there;
 *   <li>{@code gyre.sim.maxSeeds} lowers {@link #seeds()} where it is more, for a quick build.
 * </ul>
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(SimulationExtension.class)
@SuppressWarnings("exports") // JUnit is optional: whoever uses this annotation has it already.
public @interface SimulationTest {
    /** {@return how many seeds to run} */
    int seeds() default 100;
}

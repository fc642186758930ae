package io.gyre.connection;

import static io.gyre.connection.ConnectionState.Event.ABORT;
import static io.gyre.connection.ConnectionState.Event.CLOSE;
import static io.gyre.connection.ConnectionState.Event.CLOSE_PASSED;
import static io.gyre.connection.ConnectionState.Event.END_OUTPUT;
import static io.gyre.connection.ConnectionState.Event.INPUT_DISCARDED;
import static io.gyre.connection.ConnectionState.Event.INPUT_ENDED;
import static io.gyre.connection.ConnectionState.Event.LINGER;
import static io.gyre.connection.ConnectionState.Event.OUTPUT_ENDED;
import static io.gyre.connection.ConnectionState.Event.OUTPUT_LOST;
import static io.gyre.connection.ConnectionState.Event.RELEASE;
import static io.gyre.connection.ConnectionState.Event.SOCKET_CLOSED;
import static io.gyre.connection.ConnectionState.Event.SOCKET_ERROR;
import static io.gyre.connection.ConnectionState.Event.SOCKET_RESET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Input;
import io.gyre.connection.ConnectionState.Output;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.ConnectionState.Phase;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In the tables, a dot means that the event changes nothing there, and a bang that it cannot happen. */
class ConnectionStateTest {
    private static final String PHASES = """
                            OPEN      FAILED     CLOSING    FLUSHING   LINGERING  ABORTING   RELEASING  CLOSED
            CLOSE           CLOSING   RELEASING  .          .          .          .          .          .
            CLOSE_PASSED    !         !          FLUSHING   .          .          .          .          .
            LINGER          !         !          !          LINGERING  .          .          .          .
            RELEASE         !         RELEASING  !          RELEASING  RELEASING  .          .          .
            SOCKET_ERROR    FAILED    .          RELEASING  RELEASING  RELEASING  .          .          .
            ABORT           ABORTING  ABORTING   ABORTING   ABORTING   ABORTING   .          .          .
            SOCKET_RESET    !         !          !          !          !          RELEASING  .          .
            SOCKET_CLOSED   CLOSED    CLOSED     CLOSED     CLOSED     CLOSED     CLOSED     CLOSED     .
            INPUT_DISCARDED !         !          .          .          .          .          .          .
            INPUT_ENDED     .         .          .          .          .          .          .          .
            END_OUTPUT      .         .          .          .          .          .          .          .
            OUTPUT_ENDED    !         .          !          !          .          .          .          .
            OUTPUT_LOST     .         .          .          .          .          .          .          .
            """;

    private static final String INPUTS = """
                            OPEN        DISCARDING  ENDED
            INPUT_DISCARDED DISCARDING  .           .
            INPUT_ENDED     ENDED       ENDED       .
            """;

    private static final String OUTPUTS = """
                            OPEN    ENDING  ENDED  LOST
            END_OUTPUT      ENDING  .       .      .
            OUTPUT_ENDED    !       ENDED   .      .
            OUTPUT_LOST     LOST    LOST    .      .
            SOCKET_ERROR    LOST    LOST    .      .
            ABORT           LOST    LOST    .      .
            """;

    private static ConnectionState after(List<Event> events) {
        ConnectionState state = new ConnectionState();
        events.forEach(state::apply);
        return state;
    }

    /** Checks every cell of a table, and returns the events that it has rows for. */
    private static <S extends Enum<S>> Set<Event> check(
            String table, Class<S> type, Map<S, List<Event>> ways, Function<ConnectionState, S> part) {
        List<List<String>> rows =
                table.lines().map(line -> List.of(line.strip().split(" +"))).toList();
        assertThat(rows.getFirst()).hasSameSizeAs(type.getEnumConstants());
        Set<Event> covered = EnumSet.noneOf(Event.class);
        for (List<String> row : rows.subList(1, rows.size())) {
            Event event = Event.valueOf(row.getFirst());
            covered.add(event);
            for (int column = 0; column < rows.getFirst().size(); column++) {
                S from = Enum.valueOf(type, rows.getFirst().get(column));
                ConnectionState state = after(ways.get(from));
                assertThat(part.apply(state)).isEqualTo(from);
                String cell = row.get(column + 1);
                if (cell.equals("!")) {
                    assertThatThrownBy(() -> state.apply(event), "%s in %s", event, from)
                            .hasMessageContaining("cannot happen");
                } else {
                    state.apply(event);
                    assertThat(part.apply(state))
                            .as("%s in %s", event, from)
                            .isEqualTo(cell.equals(".") ? from : Enum.valueOf(type, cell));
                }
            }
        }
        return covered;
    }

    @Test
    void everyEventInEveryPhase() {
        Map<Phase, List<Event>> ways = Map.of(
                Phase.OPEN, List.of(),
                Phase.FAILED, List.of(SOCKET_ERROR),
                Phase.CLOSING, List.of(CLOSE),
                Phase.FLUSHING, List.of(CLOSE, CLOSE_PASSED),
                Phase.LINGERING, List.of(CLOSE, CLOSE_PASSED, LINGER),
                Phase.ABORTING, List.of(ABORT),
                Phase.RELEASING, List.of(CLOSE, CLOSE_PASSED, RELEASE),
                Phase.CLOSED, List.of(ABORT, SOCKET_RESET, SOCKET_CLOSED));
        assertThat(check(PHASES, Phase.class, ways, ConnectionState::phase)).containsExactly(Event.values());
    }

    @Test
    void theEventsOfEachDirection() {
        Map<Input, List<Event>> inputs = Map.of(
                Input.OPEN, List.of(CLOSE),
                Input.DISCARDING, List.of(CLOSE, INPUT_DISCARDED),
                Input.ENDED, List.of(CLOSE, INPUT_ENDED));
        Map<Output, List<Event>> outputs = Map.of(
                Output.OPEN, List.of(),
                Output.ENDING, List.of(END_OUTPUT),
                Output.ENDED, List.of(END_OUTPUT, OUTPUT_ENDED),
                Output.LOST, List.of(OUTPUT_LOST));
        Set<Event> ofInput = check(INPUTS, Input.class, inputs, ConnectionState::input);
        Set<Event> ofOutput = check(OUTPUTS, Output.class, outputs, ConnectionState::output);

        // No other event touches a direction, from any state that can be reached.
        for (List<Event> way : waysToEveryState()) {
            ConnectionState before = after(way.subList(0, way.size() - 1));
            ConnectionState state = after(way);
            assertThat(ofInput.contains(way.getLast()) || state.input() == before.input())
                    .isTrue();
            assertThat(ofOutput.contains(way.getLast()) || state.output() == before.output())
                    .isTrue();
        }
    }

    @Test
    void noOrderOfEventsGoesBackOrDeliversAfterAClose() {
        List<List<Event>> ways = waysToEveryState();
        assertThat(ways).hasSizeGreaterThan(500);
        for (List<Event> way : ways) {
            ConnectionState before = after(way.subList(0, way.size() - 1));
            ConnectionState state = after(way);
            assertThat(state.phase()).isGreaterThanOrEqualTo(before.phase());
            assertThat(state.mayDeliver()).isEqualTo(state.phase() == Phase.OPEN || state.phase() == Phase.FAILED);
            assertThat(state.canSend() && !before.canSend()).isFalse();
        }
    }

    /** A way into every state that can be reached, each followed by every event that can happen there. */
    private static List<List<Event>> waysToEveryState() {
        List<List<Event>> found = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (ArrayDeque<List<Event>> open = new ArrayDeque<>(List.of(List.of())); !open.isEmpty(); ) {
            List<Event> way = open.remove();
            for (Event event : Event.values()) {
                List<Event> longer =
                        Stream.concat(way.stream(), Stream.of(event)).toList();
                ConnectionState state = after(way);
                if (state.isPossible(event)) {
                    state.apply(event);
                    found.add(longer);
                    if (seen.add(state + " " + state.hasSocketFailed())) {
                        open.add(longer);
                    }
                }
            }
        }
        return found;
    }

    @Test
    void pausesAreIndependentAndOnlySomeAreCounted() {
        ConnectionState state = new ConnectionState();
        assertThat(state.setPaused(Pauser.HANDLER, true, true)).isTrue();
        assertThat(state.setPaused(Pauser.HANDLER, true, true)).isFalse();
        List<Pauser> others = List.of(Pauser.CONNECTION, Pauser.OTHER, Pauser.OTHER);
        others.forEach(who -> state.setPaused(who, true, true));
        state.setPaused(Pauser.HANDLER, false, true);
        for (Pauser who : others) {
            assertThat(state.mayDeliver()).isFalse();
            state.setPaused(who, false, true);
        }
        assertThat(state.mayDeliver()).isTrue();
    }

    @Test
    void aResumeFromAnotherThreadWaitsForTheLoop() {
        ConnectionState state = new ConnectionState();
        state.setPaused(Pauser.HANDLER, true, true);
        state.setPaused(Pauser.HANDLER, false, false);
        assertThat(state.isPaused()).isFalse();
        assertThat(state.mayDeliver()).isFalse();
        state.confirmResume();
        assertThat(state.mayDeliver()).isTrue();
    }

    @Test
    void theFirstCauseCountsUnlessTheCloseWasAlreadyComplete() {
        var first = new IOException("first");
        ConnectionState failed = after(List.of(CLOSE));
        failed.recordCause(first);
        failed.recordCause(new IOException("second"));
        assertThat(failed.cause()).isSameAs(first);

        ConnectionState orderly = after(List.of(CLOSE, CLOSE_PASSED, RELEASE));
        orderly.recordCause(first);
        assertThat(orderly.cause()).isNull();
        assertThat(orderly.closedError()).isInstanceOf(ClosedException.class);
    }
}

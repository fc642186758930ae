package io.gyre.bench;

import io.gyre.bench.load.Load;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The servers that run side by side for one workload, and the connections that are kept open to them. */
final class Field implements AutoCloseable {
    /** A contender and its JVM. */
    record Entrant(Contender contender, Child server) {
        double[] run(Harness.Trial trial, Duration length) throws IOException, InterruptedException {
            try {
                return trial.run(server, length);
            } catch (IOException e) {
                throw blamed(e);
            }
        }

        private IOException blamed(IOException cause) {
            return new IOException(contender.label() + ": " + cause.getMessage() + server.lastWords(), cause);
        }
    }

    private final List<Entrant> entrants = new ArrayList<>();
    private final List<Load.Session> sessions = new ArrayList<>();

    void add(Entrant entrant) {
        entrants.add(entrant);
    }

    List<Entrant> entrants() {
        return List.copyOf(entrants);
    }

    List<Contender> contenders() {
        return entrants.stream().map(Entrant::contender).toList();
    }

    /** Gives each server a slice of the load in turn, so many times over, and returns each server's total. */
    List<Reading> alternate(Load load, int slices, Duration slice) throws IOException, InterruptedException {
        List<Reading> readings =
                entrants.stream().map(entrant -> new Reading(entrant.server)).toList();
        for (int turn = 0; turn < slices * entrants.size(); turn++) {
            int index = turn % entrants.size();
            Entrant entrant = entrants.get(index);
            try {
                if (index == sessions.size()) {
                    sessions.add(load.open(entrant.server.address()));
                }
                sessions.get(index).run(slice, readings.get(index));
            } catch (IOException e) {
                throw entrant.blamed(e);
            }
        }
        return readings;
    }

    @Override
    public void close() throws IOException {
        try {
            for (Load.Session session : sessions) {
                session.close();
            }
        } finally {
            entrants.forEach(entrant -> entrant.server.close());
        }
    }
}

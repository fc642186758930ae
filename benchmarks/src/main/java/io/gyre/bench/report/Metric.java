package io.gyre.bench.report;

import java.util.Locale;

/** A column of figures. */
public record Metric(String name, String unit, boolean higherIsBetter) {
    public static Metric cost(String name, String unit) {
        return new Metric(name, unit, false);
    }

    public static Metric rate(String name, String unit) {
        return new Metric(name, unit, true);
    }

    String heading() {
        return unit.isEmpty() ? name : name + " (" + unit + ")";
    }

    /** A figure with its unit. */
    public String show(double value) {
        return (number(value) + " " + unit).strip();
    }

    /** Three significant digits, or the whole number if it has more. */
    static String number(double value) {
        double size = Math.abs(value);
        String pattern = size >= 99.95 ? "%,.0f" : size >= 9.995 ? "%.1f" : "%.2f";
        return String.format(Locale.ROOT, pattern, size < 0.005 ? 0 : value);
    }
}

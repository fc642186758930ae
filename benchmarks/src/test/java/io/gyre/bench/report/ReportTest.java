package io.gyre.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class ReportTest {
    private static final Result WON = new Result(
            "lines",
            "Some lines.",
            List.of(Metric.cost("CPU", "ns")),
            List.of(
                    row("Gyre", "nio", 60, 60, 60),
                    row("Gyre", "epoll", 50, 40, 38),
                    row("Netty", "nio", 1200, 1200, 1200)),
            true);
    private static final Result LOST = new Result(
            "tasks",
            "Some tasks.",
            List.of(Metric.rate("tasks", "M/s")),
            List.of(row("Gyre", "nio", 4), row("Netty", "nio", 5), row("Netty", "epoll", 8)),
            true);

    private static Row row(String name, String transport, double... rounds) {
        return new Row(
                name,
                transport,
                DoubleStream.of(rounds).mapToObj(value -> new double[] {value}).toList());
    }

    @Test
    void aTableRanksByTheMedianAndShowsTheSpread() {
        assertThat(Tables.MARKDOWN.render("Here.", List.of(WON))).contains("""
                ### lines

                Some lines.

                | contender | transport | CPU (ns) | spread |
                | --------- | --------- | -------: | -----: |
                | Gyre      | epoll     |     40.0 |    30% |
                | Gyre      | nio       |     60.0 |     0% |
                | Netty     | nio       |    1,200 |     0% |
                """);
    }

    @Test
    void theSummarySetsBestAgainstBestInEitherDirection() {
        assertThat(Tables.PLAIN.render("Here.", List.of(WON, LOST)).replaceAll(" +", " "))
                .contains("lines CPU (ns) Gyre on epoll Netty on nio 40.0 1,200 28.33x 19.72 to 40.71")
                .contains("tasks tasks (M/s) Gyre on nio Netty on epoll 4.00 8.00 0.50x");
    }

    @Test
    void aSlowSpellThatFallsOnBothCancelsOut() {
        var advantage =
                Advantage.of(Metric.cost("CPU", "ns"), row("Gyre", "nio", 10, 30, 11), row("Netty", "nio", 20, 60, 22));
        assertThat(advantage.interval()).isEqualTo("2.00 to 2.00");
    }

    @Test
    void theChartDrawsLossesTooAndToScale() throws Exception {
        String svg = Chart.render("R&D <box>", List.of(WON, LOST));
        Document document =
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(svg)));
        NodeList rectangles = document.getElementsByTagName("rect");
        // The advantages are 28.3 and 0.5, so the bars share 290 pixels as the logarithms of 28.3 and 2 do.
        assertThat(IntStream.range(1, rectangles.getLength()).mapToObj(i -> (Element) rectangles.item(i)))
                .map(bar -> bar.getAttribute("class") + " " + bar.getAttribute("width"))
                .containsExactly("ahead 240.2", "behind 49.8");
        assertThat(document.getDocumentElement().getTextContent()).contains("R&D <box>", "4.00 vs 8.00 M/s");
    }
}

#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(answers)

/// Points on a line, dealt out in turn to two sites, and what a run makes of them. Most cases are too fine for groups.
class Line {
 public:
  Line(const std::vector<double>& points, const std::map<std::size_t, std::string>& given,
       const std::string& tables = "", const std::string& privacy = single_rows) {
    std::array<std::string, 2> files{"x,label\n", "x,label\n"};
    for (std::size_t i = 0; i < points.size(); ++i)
      files[i % 2] += fmt::format("{},{}\n", points[i], given.contains(i) ? given.at(i) : "");
    folder_.write("a.csv", files[0]);
    folder_.write("b.csv", files[1]);
    finished = run_labelmesh(
        {"run", folder_.write("c.toml", "client = [{name = 'a', data = 'a.csv'}, {name = 'b', data = 'b.csv'}]\n" +
                                            privacy + tables)});
    std::array<std::istringstream, 2> results{std::istringstream(folder_.read("out/a/labels.csv")),
                                              std::istringstream(folder_.read("out/b/labels.csv"))};
    std::array<std::string, 4> cells;
    for (std::size_t i = 0; i < points.size() + 2 && finished.status == 0; ++i) {
      for (std::string& cell : cells) std::getline(results[i % 2], cell, &cell == &cells.back() ? '\n' : ',');
      if (i < 2) continue;
      labels.push_back(cells[1]);
      sources.push_back(cells[3]);
      BOOST_TEST((cells[3] == "unreached" || (std::stod(cells[2]) >= 0 && std::stod(cells[2]) <= 1)), cells[2]);
    }
  }

  io::Json summary() const { return io::Json::parse(folder_.read("out/summary.json")); }

  Finished finished;
  std::vector<std::string> labels;
  std::vector<std::string> sources;

 private:
  Scratch folder_;
};

using Texts = std::vector<std::string>;
const std::string one_neighbour = "[graph]\nneighbours = 1\n";

std::vector<double> evenly(std::size_t count, double step = 1) {
  std::vector<double> points(count);
  for (std::size_t i = 0; i < count; ++i) points[i] = double(i) * step;
  return points;
}

Texts halves(std::size_t count, const std::string& first = "A", const std::string& second = "B") {
  Texts labels(count / 2, first);
  labels.resize(count, second);
  return labels;
}

BOOST_AUTO_TEST_CASE(rows_that_no_label_reaches_are_said_to_be_so_and_counted) {
  const Line line({0, 1, 100, 101}, {{0, "A"}, {1, "B"}}, one_neighbour);
  BOOST_TEST(line.labels == (Texts{"A", "B", "", ""}));
  BOOST_TEST(line.sources == (Texts{"given", "given", "unreached", "unreached"}));
  BOOST_TEST(line.summary()["sites"][0]["unreached"] == 1);
  BOOST_TEST(contains(line.finished.output, "unreached  2 rows"));
}

BOOST_AUTO_TEST_CASE(a_label_reaches_rows_that_do_not_count_it_as_their_neighbour) {
  BOOST_TEST(Line({0, 1, 10}, {{2, "A"}}, one_neighbour).labels == Texts(3, "A"));
}

BOOST_AUTO_TEST_CASE(a_long_path_is_cut_in_the_middle_or_the_run_says_that_rounds_ran_out) {
  BOOST_TEST(Line(evenly(2000), {{0, "A"}, {1999, "B"}}).labels == halves(2000));
  const Line cut(evenly(2000), {{0, "A"}, {1999, "B"}}, "[propagation]\nmax_rounds = 2");
  BOOST_TEST(cut.finished.status == 1);
  BOOST_TEST(cut.summary()["status"] == "out of rounds");
  BOOST_TEST(contains(cut.finished.errors, "propagation.max_rounds"));
}

BOOST_AUTO_TEST_CASE(every_method_graph_and_unit_gives_the_obvious_answer) {
  for (const auto* method : {"harmonic", "spreading", "poisson"})
    for (const auto& [kind, unit] : {std::pair{"knn", 1e-6}, {"knn", 1e6}, {"dense", 1e-6}, {"dense", 1e6}}) {
      const auto tables =
          fmt::format("sites_see = 'geometry'\n[graph]\nkind = '{}'\n[propagation]\nmethod = '{}'", kind, method);
      BOOST_TEST(Line(evenly(30, unit), {{2, "A"}, {27, "B"}}, tables).labels == halves(30), tables);
    }
}

BOOST_AUTO_TEST_CASE(many_copies_of_a_row_still_link_to_others_and_get_one_label) {
  std::vector<double> points = evenly(20);
  points.resize(80, 4);
  Texts expected = halves(20);
  expected.resize(80, "A");
  BOOST_TEST(Line(points, {{0, "A"}, {19, "B"}}, "[graph]\nneighbours = 4").labels == expected);
  BOOST_TEST(Line({5, 5, 5, 5}, {{0, "A"}}).finished.status != 1);
}

BOOST_AUTO_TEST_CASE(a_given_label_stays_although_its_neighbours_contradict_it) {
  const Line line(evenly(20), {{3, "A"}, {4, "A"}, {5, "B"}, {6, "A"}, {7, "A"}, {19, "B"}},
                  "[propagation]\nmethod = 'spreading'");
  BOOST_TEST(line.labels.at(5) == "B");
  BOOST_TEST(line.sources.at(5) == "given");
}

BOOST_AUTO_TEST_CASE(labels_come_back_as_typed_and_minus_one_is_a_class) {
  BOOST_TEST(Line(evenly(20), {{0, "-1"}, {19, "+1"}}).labels == halves(20, "-1", "+1"));
  BOOST_TEST(Line(evenly(20), {{0, "Größe S"}, {19, "007"}}).labels == halves(20, "Größe S", "007"));
}

BOOST_AUTO_TEST_CASE(regression_interpolates_between_the_given_values) {
  const Line line(evenly(101), {{0, "5000000"}, {100, "5000100"}},
                  "[job]\ntask = 'regression'\n[graph]\nneighbours = 2");
  for (const int row : {25, 50, 75}) BOOST_TEST(std::abs(std::stod(line.labels.at(row)) - (5e6 + row)) < 1);
}

BOOST_AUTO_TEST_CASE(by_default_every_method_and_graph_cuts_a_path_near_its_middle) {
  for (const auto* method : {"harmonic", "spreading", "poisson"})
    for (const auto* kind : {"knn", "dense"}) {
      const auto tables = fmt::format("[graph]\nkind = '{}'\n[propagation]\nmethod = '{}'", kind, method);
      const Texts labels = Line(evenly(600), {{0, "A"}, {599, "B"}}, tables, "").labels;
      BOOST_TEST_REQUIRE(labels.size() == 600U, tables);
      BOOST_TEST(std::ranges::is_sorted(labels), tables);
      BOOST_TEST(std::abs(std::ranges::count(labels, "A") - 300) <= 30, tables);
    }
}

BOOST_AUTO_TEST_CASE(by_default_a_cluster_that_no_label_reaches_is_said_to_be_so) {
  std::vector<double> points = evenly(4000);
  for (std::size_t i = 2000; i < 4000; ++i) points[i] += 4000;
  const Line line(points, {{0, "A"}, {1999, "B"}}, "[graph]\nneighbours = 3", "");
  BOOST_TEST(std::ranges::count(line.sources, "unreached") == 2000);
  BOOST_TEST(contains(line.finished.output, "unreached  about 2,000 rows"));
}

BOOST_AUTO_TEST_CASE(by_default_regression_follows_the_targets_and_leaves_out_bins_that_are_too_coarse) {
  const std::string regression = "[job]\ntask = 'regression'";
  std::map<std::size_t, std::string> given{{501, "5000501"}};
  BOOST_TEST(contains(Line(evenly(1001), given, regression, "").finished.errors, "label at least 3 subjects"));
  for (std::size_t row = 0; row <= 1000; row += 50) given[row] = std::to_string(5'000'000 + row);
  const Line line(evenly(1001), given, regression, "");
  for (const int row : {225, 475, 526, 775}) BOOST_TEST(std::abs(std::stod(line.labels.at(row)) - (5e6 + row)) < 70);
  BOOST_TEST(contains(line.summary()["notes"].dump(), "b has too few"));
}

BOOST_AUTO_TEST_CASE(by_default_the_estimate_counts_every_label_of_a_group) {
  // One label in five is the other class. A group's commonest class is far more often right.
  std::map<std::size_t, std::string> given;
  for (std::size_t row = 1; row < 2000; ++row) given[row] = (row < 1000) == (row * 7 % 5 != 0) ? "A" : "B";
  const io::Json estimate = Line(evenly(2000), given, "", "").summary()["estimate"];
  BOOST_TEST(std::abs(estimate["accuracy"].get<double>() - 0.8) < 0.04);
  BOOST_TEST(estimate["held_out"] == 1999);
}

BOOST_AUTO_TEST_CASE(one_label_a_class_does_not_collapse_on_a_large_graph) {
  const TestCluster cluster({.rows = 20000, .labels = 1});
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST(cluster.accuracy() > 0.9);
}

BOOST_AUTO_TEST_CASE(a_job_too_large_for_memory_is_refused_with_the_estimate_and_the_remedy) {
  const Line line(evenly(1'000'000), {{0, "A"}}, "[graph]\nkind = 'dense'\n[coding]\nscheme = 'local'");
  BOOST_TEST(line.finished.status == 2);
  BOOST_TEST(contains(line.finished.errors, "needs about 4001"));
  BOOST_TEST(contains(line.finished.errors, "graph.kind = \"knn\""));
}

BOOST_AUTO_TEST_CASE(work_that_reveals_geometry_is_refused_to_sites_with_the_reason) {
  const Line line(evenly(10), {{0, "A"}}, "[graph]\nkind = 'dense'");
  BOOST_TEST(line.finished.status == 2);
  BOOST_TEST(contains(line.finished.errors, "sites_see"));
}

BOOST_AUTO_TEST_CASE(bad_input_names_its_place_and_ends_with_status_2) {
  const TestCluster cluster({.sites = 2, .rows = 60});
  cluster.configure("[graph]\nneighbors = 5");
  const Finished bad_key = cluster.run();
  BOOST_TEST(bad_key.status == 2);
  BOOST_TEST(contains(bad_key.errors, "cluster.toml:10: graph.neighbors"));
  cluster.configure("");
  cluster.folder().write("site1.csv", cluster.folder().read("site1.csv") + "x,,1,2\n");
  const Finished bad_file = cluster.run();
  BOOST_TEST(bad_file.status == 2);
  BOOST_TEST(contains(bad_file.errors, "site1.csv"));
  BOOST_TEST(contains(bad_file.errors, "32"));
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test

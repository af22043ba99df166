#include <fmt/ranges.h>

#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(gaps)

/// Rows of the classes A and B, dealt out in turn to two sites.
struct TwoClasses {
  Matrix rows;
  std::function<bool(Index)> is_b;
  std::function<bool(Index)> is_given;

  /// Requires that a run labels every row, and returns the share that is right.
  double accuracy(const std::string& settings) const {
    const Scratch folder;
    std::string header = "label";
    for (Index column = 0; column < rows.cols(); ++column) header += fmt::format(",x{}", column);
    std::array<std::string, 2> files{header + '\n', header + '\n'};
    const auto name = [&](Index row) { return is_b(row) ? "B" : "A"; };
    for (Index row = 0; row < rows.rows(); ++row)
      files.at(row % 2) += fmt::format("{},{:.7f}\n", is_given(row) ? name(row) : "",
                                       fmt::join(std::span(&rows(row, 0), rows.cols()), ","));
    folder.write("0.csv", files[0]);
    folder.write("1.csv", files[1]);
    const Finished finished = run_labelmesh(
        {"run", folder.write("c.toml",
                             "client = [{name = 's0', data = '0.csv'}, {name = 's1', data = '1.csv'}]\n" + settings)});
    BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);

    double right = 0;
    for (const Index site : {0, 1}) {
      const std::string labels = folder.read(fmt::format("out/s{}/labels.csv", site));
      BOOST_TEST(!contains(labels, "unreached"), settings);
      std::istringstream lines(labels.substr(labels.find('\n') + 1));
      Index row = site;
      for (std::string line; std::getline(lines, line); row += 2) right += line[line.find(',') + 1] == *name(row);
    }
    return right / double(rows.rows());
  }
};

/// Clumps of `size` rows that differ by 1e-4, in two clouds. The first `labelled` clumps have a label each.
TwoClasses clumps(Index count, Index size, Index labelled) {
  math::Random random(1);
  Matrix centres = math::gaussian(count, 4, random);
  for (Index clump = 1; clump < count; clump += 2) centres.row(clump).array() += 3;
  Matrix rows = 1e-4F * math::gaussian(count * size, 4, random);
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) += centres.row(row / size);
  return {rows, [=](Index row) { return row / size % 2 == 1; },
          [=](Index row) { return row % size == 0 && row / size < labelled; }};
}

BOOST_AUTO_TEST_CASE(tight_clumps_take_the_class_of_the_clumps_around_them) {
  for (const std::string& settings : {std::string(), single_rows}) {
    BOOST_TEST(clumps(24, 30, 8).accuracy(settings) > 0.95, settings);
    BOOST_TEST(clumps(500, 12, 30).accuracy(settings) > 0.97, settings);
  }
}

BOOST_AUTO_TEST_CASE(chance_gaps_among_uniform_numbers_cut_no_row_off) {
  math::Random random(1);
  Matrix rows(100'000, 1);
  for (float& x : rows.reshaped()) x = std::uniform_real_distribution<float>()(random);
  // The labels nearest to the border leave it open by a twentieth of the rows on each side.
  std::ranges::sort(rows.reshaped());
  const TwoClasses line{rows, [](Index row) { return row >= 50'000; }, [](Index row) { return row % 10'000 == 5000; }};
  for (const std::string& settings : {std::string(), single_rows}) BOOST_TEST(line.accuracy(settings) > 0.95, settings);
}

BOOST_AUTO_TEST_CASE(a_long_chain_that_is_labelled_at_its_ends_is_cut_in_the_middle) {
  const TwoClasses chain{Vector::LinSpaced(30'000, 0, 29'999), [](Index row) { return row >= 15'000; },
                         [](Index row) { return row == 0 || row == 29'999; }};
  BOOST_TEST(chain.accuracy(single_rows) > 0.999);
  // Means are rounded to a twenty-fourth of this range.
  BOOST_TEST(chain.accuracy("") > 1 - 1.0 / 24);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test

#include "tools/report/report.hpp"

#include <numeric>

#include "math/random.hpp"
#include "pipeline/job.hpp"
#include "tests/support/checks.hpp"
#include "tests/tools/console/story.hpp"

namespace labelmesh::test {
namespace {

/// Row i has the class i mod `classes`, which shows in its first two coordinates. The first row's label is given.
pipeline::Outcome outcome_of(Index rows, Index rank, int classes) {
  math::Random random(1);
  pipeline::Completion completion{math::gaussian(rows, rank, random), {{.rows = {0}, .site_rows = rows}}};
  pipeline::Neighbourhood graph{std::vector<RowId>(rows)};
  std::iota(graph.node_of_row.begin(), graph.node_of_row.end(), 0);
  pipeline::Labelling labelling;
  for (Index row = 0; row < rows; ++row) {
    if (row % classes > 0) completion.points(row, row % classes % 2) += 30;
    labelling.decision.classes.push_back(int(row % classes));
  }
  return {std::make_shared<pipeline::Completion>(std::move(completion)),
          {std::vector<std::string>(classes)},
          {},
          std::make_shared<pipeline::Neighbourhood>(std::move(graph)),
          std::move(labelling),
          {{.of_rows = true}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(report_page)

BOOST_AUTO_TEST_CASE(the_picture_finds_the_plane_of_the_classes) {
  const auto digest = tools::digest_rows(outcome_of(600, 20, 3));
  BOOST_TEST_REQUIRE(digest.dots.size() == 600U);
  Matrix centres = Matrix::Zero(3, 2);
  for (const auto& dot : digest.dots) centres.row(dot.group) += Eigen::RowVector2f(dot.x, dot.y) / 200;
  BOOST_TEST(std::abs((centres.row(0) - centres.row(1)).norm() - 30) < 0.5);
  BOOST_TEST(std::abs((centres.row(1) - centres.row(2)).norm() - 30 * std::sqrt(2.0)) < 0.5);
}

BOOST_AUTO_TEST_CASE(a_million_rows_256_sites_and_1000_classes_take_less_than_2_MB) {
  const auto digest = tools::digest_rows(outcome_of(1'000'000, 2, 1000));
  Story story(256, 200, std::string(57, '<'));
  for (int round = 1; round <= 300; ++round) story.round(round, 0.001 * round);
  io::Json summary{{"seconds", {{"total", 50}}}, {"classes", std::vector(1000, std::string(5000, '&'))}};
  for (const std::string& name : story.names) {
    summary["sites"].push_back({{"name", name},
                                {"rows", 4000},
                                {"unreached", 0},
                                {"by_class", std::vector(1000, 4)},
                                {"by_confidence", std::vector(10, 400)}});
    for (int restarts = 1; restarts <= 4; ++restarts)
      story.tell("node", {{"name", name}, {"state", "ready"}, {"actor_restarts", restarts}});
  }
  const std::string page = tools::render_report({summary, story.view(), {}, &digest});
  BOOST_TEST(page.size() < 2'000'000U);
  BOOST_TEST(page.find("The 40 largest of 1,000 classes") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test

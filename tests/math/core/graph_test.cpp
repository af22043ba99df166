#include "math/columns.hpp"
#include "math/graph/coarsen.hpp"
#include "math/graph/reach.hpp"
#include "math/graph/repeats.hpp"
#include "math/graph/search.hpp"
#include "tests/math/core/graphs.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/instruction_sets.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(graphs)

/// The share of true neighbours that the search finds, on every `stride`-th point. Distances must be right too.
double search_recall(const Matrix& points, Index neighbours, Index stride) {
  std::vector<RowId> rows = row_range(0, points.rows());
  const Cells cells = make_cells(points, rows, 1);
  const Matrix ordered = gather_rows(points, rows);
  Index misplaced = 0;
  for (RowId i = 0; i < points.rows(); ++i) {
    const float offset = (ordered.row(i) - cells.centres.row(cells.cell_of(i))).norm();
    const Eigen::ArrayXf error = (cells.point(i) - ordered.row(i)).transpose().array().abs();
    misplaced += (error > 3.1e-5F * offset + 1.2e-7F * ordered.row(i).transpose().array().abs()).any();
  }
  BOOST_TEST(misplaced == 0);
  const Reach reach = choose_reach(cells, neighbours);
  const Candidates found = search_neighbours(cells, cells.all(), neighbours, reach.value);
  BOOST_TEST(are_plausible(found, cells, cells.all(), points, rows));
  double hits = 0;
  double wanted = 0;
  double worst_error = 0;
  for (Index i = 0; i < points.rows(); i += stride, wanted += double(found.cols())) {
    const Vector exact = (ordered.rowwise() - ordered.row(i)).rowwise().squaredNorm();
    Vector sorted = exact;
    std::nth_element(sorted.begin(), sorted.begin() + found.cols(), sorted.end());
    for (const Candidate each : found.row(i)) {
      hits += point_of(each) != i && exact[point_of(each)] <= 1.001F * sorted[found.cols()];
      worst_error =
          std::max<double>(worst_error, std::abs(distance_of(each) - exact[point_of(each)]) / sorted[found.cols()]);
    }
  }
  BOOST_TEST(worst_error < 0.01);
  BOOST_TEST(std::abs(reach.recall - hits / wanted) < 0.02);
  return hits / wanted;
}

BOOST_AUTO_TEST_CASE(a_small_search_is_exact_on_every_processor) {
  test::on_each_instruction_set([] {
    Random random(1);
    for (const Index rows : {2, 7, 300, 2000}) BOOST_TEST(search_recall(gaussian(rows, 19, random), 12, 7) == 1);
  });
}

BOOST_AUTO_TEST_CASE(a_large_search_finds_nearly_all_neighbours) {
  Random random(2);
  const Matrix points = product(gaussian(20000, 7, random), Packed::of(gaussian(7, 30, random)));
  BOOST_TEST(search_recall(points, 10, 50) > 0.95);
}

BOOST_AUTO_TEST_CASE(near_points_far_from_the_origin_are_told_apart) {
  BOOST_TEST(search_recall(Vector::LinSpaced(20000, 0, 19999), 4, 50) == 1);
}

BOOST_AUTO_TEST_CASE(points_loaded_in_pieces_and_searched_in_tiles_give_the_same_neighbours) {
  Random random(6);
  const Matrix points = gaussian(3000, 9, random);
  std::vector<RowId> rows = row_range(0, points.rows());
  const Cells cells = make_cells(points, rows, 1);
  const Candidates whole = search_neighbours(cells, cells.all(), 5, 0.3);

  Cells copy{CellMap(cells)};
  BOOST_CHECK_THROW(copy.load({0, 1}, cells.panels(cells.all())), std::invalid_argument);
  for (const CellRange piece : split_range(cells, cells.all(), 400)) copy.load(piece, cells.panels(piece));
  for (const CellRange tile : split_range(cells, cells.all(), 700)) {
    const Index first = cells.starts[tile.first];
    BOOST_TEST((search_neighbours(copy, tile, 5, 0.3) == whole.middleRows(first, cells.starts[tile.end] - first)));
  }
}

BOOST_AUTO_TEST_CASE(a_far_outlier_does_not_blur_the_points_in_its_cell) {
  Random random(7);
  Matrix points = gaussian(3000, 3, random);
  points.row(0).setConstant(1e4F);
  BOOST_TEST(search_recall(points, 10, 3) > 0.999);
}

BOOST_AUTO_TEST_CASE(neighbours_that_no_search_could_give_are_told) {
  Random random(8);
  const Matrix points = gaussian(1000, 9, random);
  std::vector<RowId> rows = row_range(0, points.rows());
  const Cells cells = make_cells(points, rows, 1);
  const Candidates found = search_neighbours(cells, cells.all(), 5, 1);
  const auto passes_with = [&](Index row, Index place, float distance, RowId point) {
    Candidates changed = found;
    changed(row, place) = make_candidate(distance, point);
    return are_plausible(changed, cells, cells.all(), points, rows);
  };
  BOOST_TEST(passes_with(0, 0, distance_of(found(0, 0)), point_of(found(0, 0))));
  for (Index place = 0; place < 4; ++place)
    BOOST_TEST(!passes_with(0, place, 0.9F * distance_of(found(0, place)), point_of(found(0, place))));
  BOOST_TEST(!passes_with(7, 2, 0, 7));
  BOOST_TEST(!passes_with(7, 2, 0, 1000));
  BOOST_TEST(!passes_with(7, 2, 1e9F, 8));
  for (const float distance : {-1.0F, INFINITY, NAN}) BOOST_TEST(!passes_with(7, 4, distance, 8));
  BOOST_TEST(!are_plausible(found.topRows(999), cells, cells.all(), points, rows));
}

BOOST_AUTO_TEST_CASE(neighbour_weights_follow_the_formula) {
  Random random(3);
  const Matrix points = gaussian(60, 2, random);
  const Candidates near = nearest_rows(points, points, 6).rightCols(5);
  Eigen::MatrixXd directed = Eigen::MatrixXd::Zero(60, 60);
  for (Index i = 0; i < 60; ++i)
    for (const Candidate each : near.row(i))
      directed(i, point_of(each)) = std::exp(-4 * distance_of(each) / distance_of(near(i, 4)));
  const SparseMatrix weights = neighbour_weights(near);
  const Eigen::MatrixXd expected = (directed + directed.transpose()) / 2;
  BOOST_TEST(written_out(*sparse_graph(weights)).isApprox(expected, 1e-5));
  BOOST_TEST(std::ssize(weights.entries) == (expected.array() > 0).count());
}

BOOST_AUTO_TEST_CASE(dense_weights_follow_the_formula_on_every_processor) {
  Random random(4);
  const Matrix points = gaussian(37, 3, random);
  Eigen::MatrixXd expected(37, 37);
  for (Index i = 0; i < 37; ++i)
    for (Index j = 0; j < 37; ++j)
      expected(i, j) = i == j ? 0 : std::exp(-(points.row(i) - points.row(j)).squaredNorm() / (2 * 0.25));
  test::on_each_instruction_set([&] {
    BOOST_TEST(written_out(*dense_graph({points, 0.5, Vector::Ones(37)})).isApprox(expected, 1e-4));
  });
}

BOOST_AUTO_TEST_CASE(coarse_weights_are_the_sums_between_groups) {
  Random random(5);
  std::vector<std::uint8_t> left_out(200);
  left_out[17] = 1;
  for (const bool dense : {false, true}) {
    const auto graph = random_graph(200, dense, random);
    const auto [groups, weights] = graph->coarsened(left_out);
    BOOST_TEST(groups.of_node[17] == Aggregates::none);
    BOOST_TEST(groups.count <= 100U);
    const Eigen::MatrixXd members = product(groups.members(), Matrix::Identity(200, 200)).cast<double>();
    Eigen::MatrixXd expected = members * written_out(*graph) * members.transpose();
    expected.diagonal().setZero();
    BOOST_TEST(written_out(*sparse_graph(weights)).isApprox(expected, 1e-5));
  }
}

BOOST_AUTO_TEST_CASE(equal_rows_point_to_their_first_copy) {
  BOOST_TEST((first_copies(Matrix{{1, 2}, {1, 3}, {1, 2}, {1, 3}, {0, 2}}) == std::vector<RowId>{0, 1, 0, 1, 4}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math

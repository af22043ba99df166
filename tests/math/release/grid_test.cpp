#include <set>

#include "math/kernels/release.hpp"
#include "math/random.hpp"
#include "math/release/rescaling.hpp"
#include "math/release/views.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/instruction_sets.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(caps_and_rounding)

BOOST_AUTO_TEST_CASE(the_statistics_are_those_of_the_sorted_and_capped_column) {
  Random random(1);
  Matrix cells = gaussian(20'000, 37, random).array().cube();
  for (Index i = 0; i < cells.size(); i += 7) cells.data()[i] = NAN;
  const auto found = column_statistics(HeldRows(cells), 5);
  for (Index j = 0; j < cells.cols(); ++j) {
    std::vector<double> values;
    std::ranges::copy_if(cells.col(j), std::back_inserter(values), [](float cell) { return !std::isnan(cell); });
    std::ranges::sort(values);
    const auto sorted = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
    const Eigen::ArrayXd capped = sorted.max(sorted.head(5).mean()).min(sorted.tail(5).mean());
    BOOST_TEST(found[j].count == sorted.size());
    BOOST_TEST(std::abs(found[j].low - sorted.head(5).mean()) < 1e-9);
    BOOST_TEST(std::abs(found[j].high - sorted.tail(5).mean()) < 1e-9);
    BOOST_TEST(std::abs(found[j].deviation - std::sqrt((capped - capped.mean()).square().mean())) < 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(the_kernels_give_the_same_bits_on_every_instruction_set) {
  Random random(2);
  Matrix rows = gaussian(6, 101, random);
  rows.col(3).head(4).setConstant(NAN);
  rows.col(4).head(3).setConstant(NAN);
  std::vector<std::tuple<BandHashes, std::vector<std::uint16_t>, std::vector<std::uint8_t>>> results;
  test::on_each_instruction_set([&] {
    auto& [bands, hashes, codes] = results.emplace_back(hash_bands({rows.data(), 101}), 101, 101);
    hash_columns(rows, hashes.data());
    encode_means(rows, Vector::Constant(101, -8), Vector::Constant(101, 8), 3, codes.data());
    BOOST_TEST((results.back() == results.front()));
    BOOST_TEST(codes[3] == no_code);
    BOOST_TEST(codes[4] == std::lround(8 * (rows.col(4).tail(3).mean() + 8)));
    BOOST_TEST(codes[100] == std::lround(8 * (rows.col(100).mean() + 8)));
  });
}

BOOST_AUTO_TEST_CASE(the_step_is_at_least_an_eighth_of_the_deviation_and_the_codes_span_the_caps) {
  test::check_property([] {
    Random random(*rc::gen::arbitrary<std::uint32_t>());
    const float unit = std::pow(10.F, float(random() % 30) - 15);
    const Matrix cells =
        unit * (gaussian(5 + Index(random() % 500), 1, random).array().pow(1 + random() % 5) + float(random() % 50));
    const ColumnStatistics column = column_statistics(HeldRows(cells), 5).front();
    const Grid grid = choose_grid(column, {}, 5);
    RC_ASSERT(grid.step >= column.deviation / 8);
    RC_ASSERT(grid.step > 0);
    for (const double cap : {column.low, column.high})
      RC_ASSERT(std::abs(grid.value(grid.code(cap)) - cap) <= 0.501 * grid.step);
  });
}

BOOST_AUTO_TEST_CASE(the_step_does_not_give_away_the_only_value_of_a_sparse_column) {
  std::set<double> steps;
  for (int value = 1000; value < 1100; ++value) {
    Matrix cells = Matrix::Zero(200, 1);
    cells(0, 0) = float(value);
    steps.insert(choose_grid(column_statistics(HeldRows(cells), 5).front(), {}, 5).step);
  }
  BOOST_TEST(steps.size() <= 2U);
}

BOOST_AUTO_TEST_CASE(stored_caps_hold_until_five_of_a_large_batch_lie_beyond_them) {
  Random random(3);
  const auto grid_for = [](const Matrix& cells, const Grid& latest) {
    return choose_grid(column_statistics(HeldRows(cells), 5).front(), latest, 5);
  };
  const Grid first = grid_for(gaussian(100, 1, random), {});
  BOOST_TEST(grid_for(Matrix::Constant(29, 1, 50), first).high == first.high);
  Matrix later = Matrix::Zero(40, 1);
  later.topRows(4).setConstant(50);
  BOOST_TEST(grid_for(later, first).high == first.high);
  later(4, 0) = 40;
  BOOST_TEST(grid_for(later, first).high == 48);
  BOOST_TEST(grid_for(later, first).low == first.low);
}

BOOST_AUTO_TEST_CASE(a_rescaling_is_found_in_round_numbers_and_noise_is_none) {
  Random random(4);
  const Matrix before = gaussian(60, 5, random).array() * 10 + 37;
  const Grid grid = choose_grid(column_statistics(HeldRows(before.reshaped(300, 1)), 5).front(), {}, 5);
  const auto find = [&](const Matrix& now) {
    std::vector<ReleasedCell> cells;
    for (Index group = 0; group < before.rows(); ++group)
      cells.push_back({grid.value(grid.code(before.row(group).cwiseMax(grid.low).cwiseMin(grid.high).mean())),
                       &grid,
                       {&now(group, 0), 5}});
    return find_rescaling(cells);
  };
  BOOST_TEST(find(before * 1000).value().gain == 1000);
  BOOST_TEST(find(before * 1000).value().offset == 0);
  const Rescaling fahrenheit = find(before.array() * 1.8 + 32).value();
  BOOST_TEST(std::abs(fahrenheit.gain * 37 + fahrenheit.offset - 98.6) < 0.3);
  BOOST_TEST(find(-before).value().gain == -1);
  BOOST_TEST(!find(before + 20 * gaussian(60, 5, random)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math

#include <boost/test/unit_test.hpp>

#include "math/coding/code.hpp"
#include "math/coding/decoding.hpp"
#include "math/coding/verifier.hpp"
#include "math/completion/references.hpp"
#include "tests/math/completion/sites.hpp"

namespace labelmesh::test {
namespace {

using Stop = math::DescentSummary::Stop;

/// Shares, checks and decoding as in a run, with other holders missing in each round.
class SharedLaplacian final : public math::Operator {
 public:
  SharedLaplacian(const math::Encodable& source, const std::vector<double>& speeds, Index k)
      : layout_(math::make_layout(source.size(), speeds, k, math::mds_generator)), verifier_(source, layout_, random_) {
    for (int holder = 0; holder < layout_.holders; ++holder) {
      const math::ShareMaker maker = source.encode(layout_.bands(holder));
      auto& share = shares_.emplace_back(layout_.share_rows(holder), std::ssize(maker.touched));
      for (const auto& piece : maker.pieces) {
        held += std::get<math::Tile>(piece()).entries.size();
        share.add(piece());
      }
      touched_.push_back(maker.touched);
    }
  }

  Matrix apply(const Matrix& x) const override {
    math::Decoding decoding(layout_);
    for (const RowId holder : math::sample(layout_.holders, layout_.needed, random_)) {
      Matrix product = shares_[holder].multiply(Matrix(x(touched_[holder], Eigen::all)), false).value();
      BOOST_TEST(verifier_.accepts(verifier_.expect(x), holder, product));
      decoding.add(holder, std::move(product));
    }
    return decoding.decode();
  }

  Index held = 0;

 private:
  mutable math::Random random_{1};
  math::Layout layout_;
  math::Verifier verifier_;
  std::vector<math::Share> shares_;
  std::vector<std::vector<RowId>> touched_;
};

math::DescentSummary descend_here(const MeasuredSites& sites, const math::DescentOptions& options, Matrix& places) {
  const math::Stress stress = sites.stress();
  return math::descend(stress, *stress.laplacian(), options, places);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(completion_by_descent)

BOOST_AUTO_TEST_CASE(the_gradient_and_the_line_match_the_definition) {
  for (const bool anchors : {true, false}) {
    const MeasuredSites sites({17, 1, 30}, 6, 3, anchors);
    const math::Stress stress = sites.stress();
    math::Random random(2);
    const Matrix places = math::gaussian(sites.size, 3, random);
    const math::StressAt here(stress, places, stress.laplacian()->apply(places));
    const auto objective = [&](const MatrixD& move) {
      return sites.objective(places.cast<double>() + move, stress.unit());
    };

    MatrixD differences(sites.size, 3);
    for (Index i = 0; i < differences.size(); ++i) {
      MatrixD move = MatrixD::Zero(sites.size, 3);
      move(i) = 1e-5;
      differences(i) = (objective(move) - objective(-move)) / 2e-5;
    }
    BOOST_TEST((here.gradient().cast<double>() - differences).norm() < 1e-5 * differences.norm());

    const Matrix direction = math::gaussian(sites.size, 3, random);
    const math::Quartic f = here.along(direction, stress.laplacian()->apply(direction));
    for (const double a : {-1.0, -0.3, 0.0, 0.5, 2.0})
      BOOST_TEST(f[0] + a * (f[1] + a * (f[2] + a * (f[3] + a * f[4]))) == objective(a * direction.cast<double>()),
                 boost::test_tools::tolerance(1e-5));
  }
}

BOOST_AUTO_TEST_CASE(any_k_shares_give_the_product_for_any_sites_and_holders) {
  math::Random random(3);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<Index> rows(1 + random() % 5);
    for (Index& count : rows) count = 2 + random() % (trial % 2 == 0 ? 5 : 250);
    std::vector<double> speeds(1 + random() % 7);
    for (double& speed : speeds) speed = double(1 + random() % 2);
    const Index k = 1 + random() % speeds.size();
    const MeasuredSites sites(rows, 4, 2);
    const auto laplacian = sites.stress().laplacian();
    const SharedLaplacian shared(*laplacian, speeds, k);
    const Matrix x = math::gaussian(sites.size, 1 + random() % 30, random);
    BOOST_TEST(shared.apply(x).isApprox(laplacian->apply(x), 1e-4F));
    BOOST_TEST(shared.held <= double(std::ssize(speeds) - k + 1) * laplacian->entries());
  }
}

BOOST_AUTO_TEST_CASE(coded_and_uncoded_iterates_agree) {
  const MeasuredSites sites({90, 140, 60, 110, 100}, 30, 20);
  const math::Stress stress = sites.stress();
  for (const auto step : {std::optional<double>(), std::optional(1e-4)}) {
    const auto iterates = [&](const math::Operator& products) {
      std::vector<Matrix> all;
      Matrix places = sites.start;
      math::descend(stress, products, {8, step, 0, [&](const Matrix& each, double) { all.push_back(each); }}, places);
      return all;
    };
    const auto plain = iterates(*stress.laplacian());
    const auto coded = iterates(SharedLaplacian(*stress.laplacian(), std::vector<double>(5, 1), 3));
    BOOST_TEST_REQUIRE((plain.size() == 8 && coded.size() == 8));
    BOOST_TEST(!plain.back().isApprox(plain.front(), 1e-2F));
    for (std::size_t round = 0; round < 8; ++round) BOOST_TEST(coded[round].isApprox(plain[round], 1e-4F));
  }
}

BOOST_AUTO_TEST_CASE(a_nan_ends_the_descent_at_once) {
  const MeasuredSites sites({20, 30}, 5, 3);
  Matrix places = sites.start;
  places(0, 0) = NAN;
  const math::DescentSummary summary = descend_here(sites, {}, places);
  BOOST_TEST((summary.stop == Stop::diverged));
  BOOST_TEST(summary.rounds <= 2);
}

BOOST_AUTO_TEST_CASE(at_full_rank_only_anchors_recover_the_distances_between_sites) {
  for (const bool anchors : {true, false}) {
    const MeasuredSites sites({60, 80, 70}, 5, 5, anchors);
    math::Random random(4);
    Matrix places = sites.start + math::gaussian(sites.size, 5, random) * (anchors ? 0.2F : 2.0F);
    const auto summary = descend_here(sites, {.max_rounds = 200}, places);
    BOOST_TEST((summary.stop == Stop::settled));
    BOOST_TEST(summary.misfit < 2e-3);
    BOOST_TEST(distance_error(places.topRows(60), sites.points.topRows(60)) < 2e-3);
    const double error = distance_error(places, sites.points);
    BOOST_TEST((anchors ? error < 2e-3 : error > 0.2), error);
  }
}

BOOST_AUTO_TEST_CASE(below_full_rank_descent_improves_on_trilateration_in_any_unit) {
  for (const float unit : {1e-8F, 1.0F, 1e8F}) {
    MeasuredSites sites({100, 100}, 12, 6);
    for (std::size_t site = 0; site < 2; ++site)
      sites.measured[site] =
          math::measure(sites.points.middleRows(sites.first[site], 100), unit * Matrix::Identity(12, 6),
                        unit * sites.start.middleRows(sites.first[site], 100));
    Matrix places = unit * sites.start;
    const auto summary = descend_here(sites, {}, places);
    BOOST_TEST(summary.misfit < 0.9 * summary.first_misfit);
    BOOST_TEST(distance_error(places / unit, sites.points) < 0.9 * distance_error(sites.start, sites.points));
  }
}

BOOST_AUTO_TEST_CASE(a_fixed_step_that_is_too_long_is_caught) {
  const MeasuredSites sites({100, 100}, 12, 6);
  for (const double step : {1e-5, 1e-2, 1e30}) {
    Matrix places = sites.start;
    const auto summary = descend_here(sites, {.step = step}, places);
    BOOST_TEST((summary.stop == (step < 1e-3 ? Stop::out_of_rounds : Stop::diverged)), step);
  }
}

BOOST_AUTO_TEST_CASE(rows_that_all_coincide_stay_finite) {
  const math::Stress stress({math::measure(Matrix::Zero(4, 2), Matrix::Identity(2, 2), Matrix::Zero(4, 2))}, {4});
  Matrix places = Matrix::Zero(4, 2);
  BOOST_TEST((math::descend(stress, *stress.laplacian(), {}, places).stop == Stop::settled));
  BOOST_TEST(places.isZero());
}

BOOST_AUTO_TEST_CASE(references_place_euclidean_rows_exactly) {
  const MeasuredSites sites({200}, 5, 5);
  const MatrixD rows = sites.points.cast<double>();
  const Matrix squares = squared_distances(rows, rows.topRows(12)).cast<float>();
  for (const auto rank : {std::optional<Index>(), std::optional<Index>(9)}) {
    const math::ReferenceFrame frame = math::reference_frame(squares.topRows(12), rank);
    BOOST_TEST(frame.axes.cols() == 5);
    BOOST_TEST(distance_error(math::trilaterate(squares, frame), sites.points) < 1e-4);
  }
  BOOST_TEST(math::reference_frame(squares.topRows(12), 2).axes.cols() == 2);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test

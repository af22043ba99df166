#include "math/coding/code.hpp"
#include "math/planning/latency.hpp"
#include "math/planning/round_model.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(planning)

std::vector<double> drawn_times(double shift, double excess) {
  Random random(1);
  std::vector<double> times(4000);
  for (double& time : times) time = shift + excess * std::exponential_distribution()(random);
  return times;
}

RoundModel model_of(const std::vector<double>& times, Index holders, const Workload& workload, const Route& route) {
  std::vector<Timing> timings;
  timings.reserve(times.size());
  for (const double time : times) timings.push_back({int(timings.size() % holders), time, 0});
  return {make_layout(10000, std::vector<double>(holders, 1), holders, mds_generator), workload, route, timings};
}

BOOST_AUTO_TEST_CASE(the_best_rate_is_0_682_at_mu_1) {
  BOOST_TEST(std::abs(best_code_rate(1) - 0.682) < 5e-4);
  BOOST_TEST(best_code_rate(0.01) < 0.15);
  BOOST_TEST(best_k({1, 1e-9}, 10) == 10);
}

BOOST_AUTO_TEST_CASE(the_fit_and_the_measured_order_statistics_match_the_closed_form) {
  const auto times = drawn_times(2, 4);
  const ShiftedExponential fit = fit_shifted_exponential(times);
  BOOST_TEST(std::abs(fit.mu() - 0.5) < 0.03);
  BOOST_TEST(std::abs(ShiftedExponential{2, 4}.kth_of(2, 3) - (2 + 4.0 / 3 + 4.0 / 2)) < 1e-12);
  for (const Index k : {1, 7, 10}) BOOST_TEST(std::abs(measured_kth_of(times, k, 10) / fit.kth_of(k, 10) - 1) < 0.03);
}

BOOST_AUTO_TEST_CASE(without_traffic_the_fastest_k_is_k_star) {
  BOOST_TEST(model_of(drawn_times(0.01, 0.01), 10, {1e5, 1, 2000}, {}).fastest_k(10) == 7);
}

BOOST_AUTO_TEST_CASE(on_a_slow_link_spares_cost_more_than_they_save) {
  const RoundModel model = model_of(drawn_times(1.7, 0.01), 10, {1e5, 20, 2000}, {.seconds_per_byte = 1e-6});
  BOOST_TEST(model.fastest_k(10) == 10);
}

BOOST_AUTO_TEST_CASE(speeds_come_from_the_best_times) {
  const std::vector<Timing> timings{{0, 1, 0.010}, {0, 1, 0.050}, {1, 1, 0.021}, {1, 1, 0.022},
                                    {2, 1, 0.011}, {2, 1, 0.011}, {3, 1, 0.5}};
  const RoundModel model(make_layout(400, std::vector<double>(4, 1), 4, mds_generator), {1e4, 1, 200}, {}, timings);
  BOOST_TEST((model.speeds() == std::vector<double>{1, 0.5, 1, 0}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math

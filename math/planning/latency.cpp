#include "math/planning/latency.hpp"

#include <algorithm>
#include <numeric>

#include <boost/math/special_functions/lambert_w.hpp>

namespace labelmesh::math {
namespace {

/// The chance of at least k successes in n trials.
double at_least(Index k, Index n, double chance) {
  if (chance >= 1) return 1;
  double sum = 0;
  for (Index j = k; j <= n; ++j)
    sum += std::exp(std::lgamma(n + 1) - std::lgamma(j + 1) - std::lgamma(n - j + 1) + double(j) * std::log(chance) +
                    double(n - j) * std::log1p(-chance));
  return sum;
}

}  // namespace

double ShiftedExponential::tail(double t) const { return t <= shift ? 1 : std::exp(-(t - shift) / excess); }

double ShiftedExponential::kth_of(Index k, Index n) const {
  double time = shift;
  for (Index running = n; running > n - k; --running) time += excess / double(running);
  return time;
}

ShiftedExponential fit_shifted_exponential(std::span<const double> times) {
  const double least = std::ranges::min(times);
  return {least, std::max(1e-12, std::accumulate(times.begin(), times.end(), 0.0) / double(times.size()) - least)};
}

double best_code_rate(double mu) {
  // Beyond this, exp underflows, and W₋₁ is −μ − 1 to within a percent.
  if (mu > 700) return 1 - 1 / (mu + 1);
  return 1 + 1 / boost::math::lambert_wm1(-std::exp(-std::max(mu, 1e-9) - 1));
}

Index best_k(const ShiftedExponential& model, Index n) {
  return std::clamp<Index>(std::lround(best_code_rate(model.mu()) * double(n)), 1, n);
}

double measured_kth_of(std::vector<double> times, Index k, Index n) {
  std::ranges::sort(times);
  // The k-th smallest is at most t if at least k draws are.
  double expected = 0;
  double below = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double up_to = at_least(k, n, double(i + 1) / double(times.size()));
    expected += times[i] * (up_to - std::exchange(below, up_to));
  }
  return expected;
}

}  // namespace labelmesh::math

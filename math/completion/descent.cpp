#include "math/completion/descent.hpp"

#include <deque>

#include "math/columns.hpp"

namespace labelmesh::math {
namespace {

using Stop = DescentSummary::Stop;

/// A misfit is the root of a difference of float sums, and below this it is their rounding.
constexpr double misfit_resolution = 1e-3;

double dot(const Matrix& a, const Matrix& b) { return column_dots(a, b).sum(); }

/// The last few steps and what they did to the gradient, which stand in for the inverse Hessian.
class CurvaturePairs {
 public:
  void remember(Matrix step, Matrix change) {
    const double product = dot(step, change);
    if (!(product > 0)) return;
    if (pairs_.size() == descent_history) pairs_.pop_back();
    pairs_.push_front({std::move(step), std::move(change), product});
  }

  Matrix downhill(const StressAt& here) {
    Matrix direction = -here.gradient();
    for (Pair& pair : pairs_) {
      pair.part = dot(pair.step, direction) / pair.product;
      direction -= float(pair.part) * pair.change;
    }
    direction = here.precondition(direction);
    for (std::size_t i = pairs_.size(); i-- > 0;)
      direction += float(pairs_[i].part - dot(pairs_[i].change, direction) / pairs_[i].product) * pairs_[i].step;
    return direction;
  }

 private:
  struct Pair {
    Matrix step;
    Matrix change;
    double product = 0;
    double part = 0;
  };
  std::deque<Pair> pairs_;  ///< the newest first
};

/// Where a quartic that falls at 0 turns to rise.
double lowest_point(const Quartic& f) {
  const auto falls = [&](double x) { return f[1] + x * (2 * f[2] + x * (3 * f[3] + x * 4 * f[4])) < 0; };
  double low = 0;
  double high = 1;
  while (high < 1e9 && falls(high)) low = std::exchange(high, 2 * high);
  for (int halving = 0; halving < 50; ++halving) (falls((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

/// The coded product is T times the direction. That gives the whole line, so its search takes no further round.
void follow_curvature(const Stress& stress, const Operator& products, const DescentOptions& options, Matrix& places,
                      DescentSummary& summary) {
  Matrix image = products.apply(stress.centred(places));
  std::optional<StressAt> here(std::in_place, stress, places, image);
  summary = {.rounds = 1, .first_misfit = stress.misfit(here->value()), .misfit = stress.misfit(here->value())};
  options.after_round(places, summary.misfit);
  for (CurvaturePairs curvature; summary.rounds < options.max_rounds && summary.stop == Stop::out_of_rounds;) {
    Matrix step = curvature.downhill(*here);
    const Matrix step_image = products.apply(stress.centred(step));
    const Quartic line = here->along(step, step_image);
    const double length = lowest_point(line);
    step *= float(length);
    places += step;
    image += float(length) * step_image;
    const Matrix earlier = here->gradient();
    here.emplace(stress, places, image);
    curvature.remember(std::move(step), here->gradient() - earlier);

    const double gain = -length * (line[1] + length * (line[2] + length * (line[3] + length * line[4])));
    if (gain <= options.tolerance * line[0] || stress.misfit(gain) < misfit_resolution / 100)
      summary.stop = Stop::settled;
    ++summary.rounds;
    options.after_round(places, summary.misfit = stress.misfit(here->value()));
    if (!std::isfinite(gain) || !std::isfinite(here->value())) summary.stop = Stop::diverged;
  }
}

void take_fixed_steps(const Stress& stress, const Operator& products, const DescentOptions& options, Matrix& places,
                      DescentSummary& summary) {
  for (double least = INFINITY;;) {
    const StressAt here(stress, places, products.apply(stress.centred(places)));
    summary.misfit = stress.misfit(here.value());
    if (++summary.rounds == 1) summary.first_misfit = summary.misfit;
    options.after_round(places, summary.misfit);
    // A stable step never raises the objective.
    least = std::min(least, summary.misfit);
    if (!(summary.misfit <= least + misfit_resolution)) break;
    if (summary.rounds >= options.max_rounds) return;
    places -= float(*options.step) * here.gradient();
    // Clients whose products overflowed would be taken for faulty.
    if (!(places.squaredNorm() < 1e15)) break;
  }
  summary.stop = Stop::diverged;
}

}  // namespace

DescentSummary descend(const Stress& stress, const Operator& products, const DescentOptions& options, Matrix& places) {
  DescentSummary summary;
  places /= stress.unit();
  (options.step ? take_fixed_steps : follow_curvature)(stress, products, options, places, summary);
  places *= stress.unit();
  return summary;
}

}  // namespace labelmesh::math

#include "math/planning/round_model.hpp"

#include <algorithm>

#include "math/coding/code.hpp"
#include "math/planning/latency.hpp"

namespace labelmesh::math {

RoundModel::RoundModel(Layout measured, Workload workload, Route route, std::vector<Timing> timings)
    : measured_(std::move(measured)), workload_(workload), route_(route), timings_(std::move(timings)) {
  double covered = 0;
  for (int holder = 0; holder < measured_.holders; ++holder)
    covered += coverage(measured_, holder) / double(measured_.holders);
  const double untouched = std::max(1e-9, 1 - workload_.touched / double(measured_.size));
  if (covered < 1) spread_ = std::log(untouched) / std::log1p(-covered);
}

double RoundModel::coverage(const Layout& layout, int holder) const {
  Index rows = 0;
  for (const Band& band : layout.bands(holder))
    for (const Term& term : band.terms) rows += term.rows;
  return double(rows) / double(measured_.size);
}

RoundModel::Load RoundModel::load(const Layout& layout, int holder) const {
  const double covered = coverage(layout, holder);
  const auto size = double(layout.size);
  const auto rows = double(layout.share_rows(holder));
  const double touched = size * (1 - std::pow(1 - covered, spread_));
  // The iterate mostly goes out in two bytes a number, and the product comes back in four.
  return {rows, std::max(1.0, std::min(covered * workload_.entries, rows * size)),
          double(workload_.columns) * (2 * touched + 4 * rows)};
}

RoundModel::Load RoundModel::mean_load(const Layout& layout) const {
  Load mean;
  const auto holders = double(layout.holders);
  for (int holder = 0; holder < layout.holders; ++holder) {
    const Load each = load(layout, holder);
    mean = {mean.rows + each.rows / holders, mean.entries + each.entries / holders, mean.bytes + each.bytes / holders};
  }
  return mean;
}

RoundModel::Forecast RoundModel::forecast(const Layout& layout) const {
  const auto holders = double(layout.holders);
  const auto on_route = [&](const Load& load) {
    return route_.latency + holders * load.bytes * route_.seconds_per_byte;
  };
  const Load before = mean_load(measured_);
  const Load after = mean_load(layout);

  std::vector<double> times;
  double least_computing = INFINITY;
  for (const Timing& timing : timings_) {
    const double computing = timing.computing * after.entries / before.entries;
    times.push_back(computing +
                    std::max(0.0, timing.seconds - timing.computing - on_route(before)) * after.rows / before.rows);
    least_computing = std::min(least_computing, computing);
  }

  // Under replication a round waits for the last block, which is there with the first of its copies.
  const auto& generator = layout.stripes.front().generator;
  Index replies = layout.needed;
  if (layout.needed > 1 && (generator.array() != 0).count() == generator.rows()) {
    const Index copies = layout.holders / layout.needed;
    const double share_done = 1 - std::pow(1 / double(layout.needed + 1), 1 / double(copies));
    replies = std::clamp<Index>(std::lround(share_done * (holders + 1)), layout.needed, layout.holders);
  }
  // Holders that share cores do the spare work at each other's cost.
  const double crowding =
      std::max(0.0, route_.holders_per_core - 1) * least_computing * (1 - before.entries / after.entries);
  return {on_route(after) + measured_kth_of(times, replies, layout.holders) + crowding, holders * after.bytes,
          holders * after.entries * workload_.bytes_per_entry * route_.seconds_per_byte};
}

Index RoundModel::fastest_k(Index most) const {
  const std::vector<double> equal(measured_.holders, 1);
  std::pair<double, Index> best{INFINITY, most};
  // The time falls and then rises as k shrinks, so a long rise ends the search.
  for (Index k = most; k >= 1 && k + 4 > best.second; --k)
    best = std::min(best, {forecast(make_layout(measured_.size, equal, k, mds_generator)).round_seconds, k});
  return best.second;
}

std::vector<double> RoundModel::speeds() const {
  // The best time tells the speed; the others also tell what else the host was doing.
  std::vector<double> rates(measured_.holders);
  std::vector<int> replies(measured_.holders);
  for (const Timing& timing : timings_) {
    rates[timing.holder] = std::max(rates[timing.holder], 1 / std::max(1e-9, timing.computing));
    ++replies[timing.holder];
  }
  std::vector<double> known;
  for (int holder = 0; holder < measured_.holders; ++holder) {
    rates[holder] *= replies[holder] < 2 ? 0 : load(measured_, holder).entries;
    if (rates[holder] > 0) known.push_back(rates[holder]);
  }
  std::ranges::sort(known);
  for (double& rate : rates)
    if (rate > 0) rate = std::clamp(std::exp2(std::round(std::log2(rate / known[known.size() / 2]))), 0.25, 1.0);
  return rates;
}

}  // namespace labelmesh::math

#include "io/release/mismatch.hpp"

#include <algorithm>

#include "io/data/strays.hpp"

namespace labelmesh::io {
namespace {

/// From 1 up, whichever is larger.
double disparity(double ratio) { return std::max(ratio, 1 / ratio); }

/// Another unit scales the mean and the deviation alike. Released deviations are only rough.
enum class Scaled { no, perhaps, clearly };

Scaled how_scaled(const Spread& own, const Spread& usual) {
  const double factor = usual.mean / own.mean;
  const double widening = usual.deviation / own.deviation;
  const double apart = separation(own, usual);
  if (factor > 0 && disparity(factor) >= 8 && disparity(factor / widening) < 2.5 && apart > 1.2) return Scaled::clearly;
  if (factor > 0 && disparity(factor) >= 1.9 && disparity(factor / widening) < 1.5 && apart > 1.8)
    return Scaled::perhaps;
  // Temperatures have different zeros too.
  return apart > (disparity(widening) > 1.4 ? 15 : 60) ? Scaled::perhaps : Scaled::no;
}

/// How the other columns compare.
struct Others {
  Index compared = 0;
  Index agreeing = 0;
  Index unexplained = 0;  ///< far apart, and not by a unit

  Others(std::span<const Spread> own, std::span<const Spread> usual, Index but) {
    for (Index j = 0; j < std::ssize(own); ++j) {
      if (j == but || !own[j].is_known() || !usual[j].varies()) continue;
      const double apart = separation(own[j], usual[j]);
      ++compared;
      agreeing += apart < 0.6;
      unexplained += apart > 1 && (!own[j].varies() || how_scaled(own[j], usual[j]) == Scaled::no);
    }
  }

  bool mostly_agree() const { return compared >= 1 && 2 * agreeing >= compared && 6 * unexplained <= compared; }
};

}  // namespace

std::optional<std::pair<double, double>> two_levels(const Spread& column) {
  if (!column.varies()) return std::nullopt;
  // Means are rounded, and may never reach the levels.
  const double low = std::floor(column.low + 0.11);
  const double high = std::ceil(column.high - 0.11);
  const double if_two = std::sqrt((column.mean - low) * (high - column.mean));
  if (high - low != 1 && !(low == -1 && high == 1)) return std::nullopt;
  return disparity(column.deviation / if_two) < (high - low == 1 ? 1.35 : 1.15) ? std::optional(std::pair(low, high))
                                                                                : std::nullopt;
}

std::optional<Mismatch> find_mismatch(std::span<const Spread> own, std::span<const Spread> usual, Index j) {
  const Spread& here = own[j];
  const Spread& there = usual[j];
  if (!here.varies() || !there.varies()) return std::nullopt;
  if (const auto ours = two_levels(here), theirs = two_levels(there); ours && theirs) {
    // Among very many columns, some look two-valued by chance.
    if (ours == theirs || own.size() > 256 || !Others(own, usual, j).mostly_agree()) return std::nullopt;
    // A value that both use most likely means the same.
    const bool crossed = ours->first == theirs->second || ours->second == theirs->first;
    return Mismatch{Mismatch::Kind::coding,
                    fmt::format("{} or {} there, and {} or {}", ours->first + 0.0, ours->second + 0.0,
                                theirs->first + 0.0, theirs->second + 0.0),
                    fmt::format(R"({{ "{}" = {}, "{}" = {} }})", ours->first + 0.0,
                                (crossed ? theirs->second : theirs->first) + 0.0, ours->second + 0.0,
                                (crossed ? theirs->first : theirs->second) + 0.0)};
  }
  const Scaled scaled = how_scaled(here, there);
  if (scaled == Scaled::no) return std::nullopt;
  const Others others(own, usual, j);
  if (scaled == Scaled::clearly ? 4 * others.unexplained > others.compared + 1 : !others.mostly_agree())
    return std::nullopt;
  const double factor = there.mean / here.mean;
  const double widening = there.deviation / here.deviation;
  return Mismatch{Mismatch::Kind::unit,
                  fmt::format("about {:.3g} ± {:.2g} there, and {:.3g} ± {:.2g}", here.mean, here.deviation, there.mean,
                              there.deviation),
                  factor > 0 && disparity(factor / widening) < (scaled == Scaled::clearly ? 2.5 : 1.3)
                      ? fmt::format("{:.3g}", factor)
                      : fmt::format("[{:.3g}, {:.3g}]", widening, there.mean - widening * here.mean)};
}

std::optional<double> common_factor(std::span<const Spread> own, std::span<const Spread> usual) {
  std::vector<double> factors;
  for (std::size_t j = 0; j < own.size(); ++j)
    if (own[j].varies() && usual[j].varies())
      factors.push_back(std::hypot(usual[j].mean, usual[j].deviation) / std::hypot(own[j].mean, own[j].deviation));
  if (factors.size() < 8) return std::nullopt;
  std::ranges::sort(factors);
  const double middle = factors[factors.size() / 2];
  const bool alike = factors[factors.size() * 3 / 4] < 3 * factors[factors.size() / 4];
  return alike && disparity(middle) >= 8 ? std::optional(middle) : std::nullopt;
}

bool is_filler(const Spread& own, const Spread& usual) {
  return own.is_known() && !own.varies() && usual.varies() && !two_levels(usual) && usual.high - usual.low > 1.2 &&
         (own.mean == 0 || own.mean == -1 || looks_like_a_code(own.mean)) && separation(own, usual) > 2.5;
}

}  // namespace labelmesh::io

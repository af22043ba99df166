#pragma once

#include "io/release/profile.hpp"

/// Tells a column that was recorded in another way from one whose patients differ. Other patients shift many columns by
/// a little, and another unit or coding shifts one by a lot, while the rest agree.
namespace labelmesh::io {

/// Figures of fewer subjects are too rough to judge by.
inline constexpr double fewest_to_compare = 20;

struct Mismatch {
  enum class Kind { unit, coding } kind = Kind::unit;
  std::string finding;  ///< such as "about 6.5 ± 1.4 there, and 120 ± 26"
  std::string mapping;  ///< a TOML value for `units` or `values` that would settle it
};

/// Whether column `j` of `own` is in another unit or coding than that of `usual`. Both have a Spread for each feature.
std::optional<Mismatch> find_mismatch(std::span<const Spread> own, std::span<const Spread> usual, Index j);

/// The factor, if nearly all columns differ by the same large one, as pixels up to 1 and up to 255 do.
std::optional<double> common_factor(std::span<const Spread> own, std::span<const Spread> usual);

/// Whether a column is filled with one value, such as 0, that stands for "not measured": it lies far from any usual
/// one.
bool is_filler(const Spread& own, const Spread& usual);

/// The two values of a column that has only these.
std::optional<std::pair<double, double>> two_levels(const Spread& column);

}  // namespace labelmesh::io

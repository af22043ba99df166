#pragma once

#include "config/data.hpp"
#include "math/features.hpp"

/// Cells that stand apart from the rest of their column: codes for a missing value, and wild slips.
namespace labelmesh::io {

struct Strays {
  Index column = 0;
  std::vector<float> codes;  ///< these count as missing
  float low = -INFINITY;     ///< any other cell is held within these
  float high = INFINITY;

  float mended(float cell) const;
};

/// Lines for the site's own log, on what is done to the column of this name.
std::vector<std::string> describe(const Strays& strays, const std::string& column);

/// Whether the number is written as codes are: 99, -999, 9998, 777 or 999.9.
bool looks_like_a_code(double number);

/// A code is a value at either end that looks like one, or a negative one that repeats, and that a gap parts from the
/// others. A few cells that lie twenty times the others' range away are drawn in, and stay the column's extremes.
/// `values` hold no NaN.
Strays strays_among(std::vector<float> values, const config::Data& options);

/// Of each column that has some.
std::vector<Strays> find_strays(const math::Features& rows, const config::Data& options);

/// A round number near the values if they differ only in digits that single precision would lose, and else 0.
double choose_origin(std::vector<double> values);

}  // namespace labelmesh::io

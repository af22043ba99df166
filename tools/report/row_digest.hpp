#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace labelmesh::pipeline {
struct Outcome;
}

namespace labelmesh::tools {

/// What the report shows of the rows. Its size does not depend on their number.
struct RowDigest {
  static constexpr std::size_t max_dots = 4000;
  static constexpr std::size_t bins = 20;

  /// A row of the sample. Nothing in it, or in the order of the dots, tells which row or site it is.
  struct Dot {
    float x = 0;
    float y = 0;
    std::int32_t group = 0;  ///< its class; for regression, the bin of its value; -1 if unreached
  };

  std::vector<Dot> dots;
  std::array<std::int64_t, bins> values{};  ///< regression: the propagated rows, by value
  double lowest = 0;                        ///< regression: the range of those bins
  double highest = 0;
  bool of_groups = false;  ///< dots are means, and rows are counted as their groups' members
};

RowDigest digest_rows(const pipeline::Outcome& outcome);

}  // namespace labelmesh::tools

#pragma once

#include "math/features.hpp"

namespace labelmesh::math {

/// One column over a batch of subjects. None of this is released.
struct ColumnStatistics {
  Index count = 0;  ///< of values
  double low = 0;   ///< the cap below: the mean of the k smallest values. The k-th value itself would be somebody's.
  double high = 0;  ///< the cap above
  double kth_lowest = 0;
  double kth_highest = 0;
  double mean = 0;       ///< of the capped values
  double deviation = 0;  ///< of the capped values
  double uncapped_deviation = 0;
};

/// In one pass over the rows. A column of fewer than k values has both caps at their mean.
std::vector<ColumnStatistics> column_statistics(const Features& subjects, Index k);

}  // namespace labelmesh::math

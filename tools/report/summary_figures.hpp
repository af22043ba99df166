#pragma once

#include "io/events.hpp"

/// What both the closing lines and the report take from a job's summary.
namespace labelmesh::tools {

/// The total of a count that each site has, such as "given".
std::int64_t sum_over_sites(const io::Json& summary, const char* key);

/// "about ", if the sites have rounded their counts.
std::string about(const io::Json& summary);

/// An accuracy, or else a root mean squared error.
std::string describe_merit(const io::Json& merit, bool is_accuracy);

struct EstimateText {
  bool is_accuracy;      ///< else it is the root mean squared error
  std::string value;     ///< "96.1%"
  std::string interval;  ///< "90.2% to 98.5%"
  std::string basis;     ///< "100 held-out labels"
};

EstimateText describe_estimate(const io::Json& estimate);

}  // namespace labelmesh::tools

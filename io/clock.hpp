#pragma once

#include <chrono>
#include <cmath>

#include "config/section.hpp"

namespace labelmesh {

using config::Seconds;
using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

inline Time now() { return std::chrono::steady_clock::now(); }
inline double seconds_since(Time start) { return (now() - start).count(); }

/// Seconds, to the microsecond, for events and the summary.
inline double rounded(double seconds) { return std::round(seconds * 1e6) / 1e6; }

}  // namespace labelmesh

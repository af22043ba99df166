#pragma once

#include <chrono>

#include "config/section.hpp"

namespace labelmesh::actors {

using config::Seconds;
using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

inline Time now() { return std::chrono::steady_clock::now(); }
inline double seconds_since(Time start) { return (now() - start).count(); }

}  // namespace labelmesh::actors

#include "actors/restart_policy.hpp"

#include <cmath>

namespace labelmesh::actors {

std::optional<Seconds> RestartPolicy::after_failure(Time when) {
  std::erase_if(failures_, [&](Time failure) { return when - failure > std::chrono::minutes(1); });
  failures_.push_back(when);
  if (std::ssize(failures_) > limit_) return std::nullopt;
  return Seconds(std::min(5.0, 0.01 * std::pow(4.0, double(failures_.size()) - 1)));
}

}  // namespace labelmesh::actors

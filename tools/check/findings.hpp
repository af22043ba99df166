#pragma once

#include <functional>
#include <string>
#include <vector>

namespace labelmesh::tools {

/// One line of `labelmesh check`.
struct Finding {
  enum class Level : std::uint8_t { ok, note, failure, bad_input };

  Level level = Level::ok;
  std::string topic;
  std::string text;  ///< unless all is well, with the remedy
};

struct Findings {
  std::vector<Finding> all;

  /// Adds what `look` returns, unless that is empty, or what it throws. Returns whether all was well.
  bool examine(const std::string& topic, const std::function<std::string()>& look);

  /// Prints them by topic, and returns the exit status.
  int print() const;
};

}  // namespace labelmesh::tools

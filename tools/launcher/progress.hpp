#pragma once

#include "io/clock.hpp"
#include "io/events.hpp"

namespace labelmesh::tools {

/// Shows a job on standard error. A terminal gets a line that is redrawn, and of the nodes' logs only the warnings and
/// errors. Anything else gets the logs as they are.
class Progress {
 public:
  Progress();
  ~Progress() { clear(); }

  void on_event(const io::Json& event);
  void on_log(const std::string& line);
  void draw();
  void clear();

  /// How soon `draw` should be called again.
  Seconds interval() const { return Seconds(terminal_ ? 0.05 : 1); }

 private:
  void print(const std::string& line);

  bool terminal_;
  bool shown_ = false;
  bool paused_ = false;
  std::string stage_;  ///< empty while no job runs
  std::string detail_;
  double done_ = 0;  ///< the share of the whole job
  double first_residual_ = 0;
  std::int64_t rounds_ = 0;
  Time began_ = now();
  Time drawn_;
};

}  // namespace labelmesh::tools

#pragma once

#include <chrono>
#include <functional>
#include <mutex>

#include <nlohmann/json.hpp>

#include "io/files.hpp"

namespace labelmesh::io {

using Json = nlohmann::ordered_json;

/// JSON text. Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json, int indent = -1);

/// Seconds since 1970, to the microsecond.
double wall_clock();

/// What happens in a job, as lines of JSON. The launcher, the consoles and the report learn everything from them.
/// Any thread may add one.
class EventLog {
 public:
  using Listener = std::function<void(const Json& event)>;

  /// From now on, appends each event to `file` at once.
  void open(const std::filesystem::path& file);

  /// Listeners are called in the order of the events, on the thread that adds one. They must be quick.
  void listen(Listener listener);

  /// Adds {"event": kind, ...fields, "time": seconds since 1970}.
  void add(std::string_view kind, const Json& fields = Json::object());

 private:
  std::mutex mutex_;
  Descriptor file_;
  std::vector<Listener> listeners_;
};

}  // namespace labelmesh::io

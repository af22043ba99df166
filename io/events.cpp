#include "io/events.hpp"

#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace labelmesh::io {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

double wall_clock() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return double(std::chrono::duration_cast<std::chrono::microseconds>(now).count()) / 1e6;
}

void EventLog::open(const std::filesystem::path& file) {
  const std::scoped_lock lock(mutex_);
  file_ = Descriptor(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_)
    throw std::runtime_error(
        fmt::format("cannot write {}: {}; check its permissions, or set job.output to another folder", file.string(),
                    std::strerror(errno)));
}

void EventLog::listen(Listener listener) {
  const std::scoped_lock lock(mutex_);
  listeners_.push_back(std::move(listener));
}

void EventLog::add(std::string_view kind, const Json& fields) {
  Json event{{"event", kind}};
  event.update(fields);
  const std::scoped_lock lock(mutex_);
  event["time"] = wall_clock();
  if (file_) {
    // One write for each line, so that readers see no half line. A full disk must not end the job here.
    const std::string line = to_text(event) + "\n";
    const auto written = write(file_.get(), line.data(), line.size());
    if (written > 0 && written < std::ssize(line))
      std::ignore = ftruncate(file_.get(), lseek(file_.get(), 0, SEEK_END) - written);
  }
  for (const auto& listener : listeners_) listener(event);
}

}  // namespace labelmesh::io

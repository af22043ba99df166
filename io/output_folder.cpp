#include "io/output_folder.hpp"

#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "config/error.hpp"
#include "io/journal.hpp"

namespace labelmesh::io {
namespace {

constexpr auto events_name = "events.jsonl";
constexpr auto earlier_events_name = ".events.earlier";

/// This needs no free space.
void restore_earlier_events(const std::filesystem::path& folder) {
  if (exists(folder / earlier_events_name)) rename(folder / earlier_events_name, folder / events_name);
}

/// A server may have been killed in the middle of a line.
void mend_events(const std::filesystem::path& folder) {
  const auto file = folder / events_name;
  mend_last_line(Descriptor(open(file.c_str(), O_RDWR | O_APPEND | O_CLOEXEC)), file);
}

}  // namespace

std::optional<Json> summary_of_results(const std::filesystem::path& folder) {
  if (!exists(folder / "summary.json")) return std::nullopt;
  Json summary = Json::parse(read_file(folder / "summary.json"), nullptr, false);
  if (!summary.is_object() || summary.contains("error")) return std::nullopt;
  return std::make_optional(std::move(summary));
}

OutputFolder::OutputFolder(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  create_directories(folder_, error);
  lock_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_ || access(folder_.c_str(), W_OK) != 0)
    throw InputError("cannot write to {}: {}; set job.output to another folder", folder_.string(),
                     error ? error.message() : std::strerror(errno));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError("another job is writing to {}; wait for it, or set job.output to another folder",
                     folder_.string());
}

void OutputFolder::begin(EventLog& events, bool same_run) const {
  if (!same_run && exists(folder_ / events_name)) {
    if (!exists(folder_ / earlier_events_name)) rename(folder_ / events_name, folder_ / earlier_events_name);
    remove(folder_ / events_name);
  }
  try {
    mend_events(folder_);
    events.open(folder_ / events_name);
  } catch (const std::exception&) {
    restore_earlier_events(folder_);
    throw;
  }
}

void OutputFolder::succeed(const Json& summary) const {
  write_file(folder_ / "summary.json", to_text(summary, 2) + "\n", Access::durable);
  for (const auto* stale : {earlier_events_name, "failed/summary.json", "failed/events.jsonl"}) remove(folder_ / stale);
  rmdir((folder_ / "failed").c_str());
}

std::filesystem::path OutputFolder::fail(const Json& summary) const {
  const auto place = summary_of_results(folder_) ? folder_ / "failed" : folder_;
  try {
    mend_events(folder_);
    write_file(place / "summary.json", to_text(summary, 2) + "\n");
    if (exists(folder_ / events_name)) rename(folder_ / events_name, place / events_name);
  } catch (const std::exception&) {
    restore_earlier_events(folder_);
    throw;
  }
  // The events stay with their summary, and that of an earlier failure has just been replaced.
  if (place == folder_) remove(folder_ / earlier_events_name);
  restore_earlier_events(folder_);
  return place / "summary.json";
}

}  // namespace labelmesh::io

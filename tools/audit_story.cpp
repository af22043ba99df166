#include "tools/audit_story.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "config/error.hpp"
#include "io/stewardship/audit_log.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

class AuditStory {
 public:
  explicit AuditStory(bool in_full) : in_full_(in_full) {}

  void add(const io::Json& record) {
    if (record.at("version") != io::AuditLog::version)
      throw InputError("the audit log is not of version {}; use the labelmesh that wrote it", io::AuditLog::version);
    const auto text = [&](const char* key) { return record.at(key).get<std::string>(); };
    const std::string event = text("event");
    if (event == "sent") {
      if (!std::exchange(has_heading_, true)) heading(record, "outside a job");
      return count(text("what"), text("to"), io::whole_number_in(record.at("bytes")));
    }
    tell_totals();
    has_heading_ = event != "end";
    if (event == "job") tell_job(record);
    if (event == "release") entry("release", fmt::format("{}: the site {}", text("release"), text("holds")));
    if (event == "awaiting") entry("waited", "for its steward");
    if (event == "approved") entry("approved", "by its steward");
    if (event == "refused") entry("refused", text("reason"));
    if (event == "end") entry("ended", text("status"));
  }

  std::string finish() {
    tell_totals();
    return std::move(told_);
  }

 private:
  void tell_totals() {
    for (const auto& [what, to, messages, bytes] : std::exchange(totals_, {}))
      entry("sent", fmt::format("{} to {}: {}, {}", what, to, counted(messages, "message"), counted(bytes, "byte")));
  }

  struct Total {
    std::string what;
    std::string to;
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
  };

  void entry(const char* name, const std::string& value) {
    std::string line = printable(value);
    // Another party's text must not pass for further lines.
    std::ranges::replace(line, '\n', ' ');
    if (!line.empty()) told_ += fmt::format("  {:<11} {}\n", name, line);
  }

  void heading(const io::Json& record, std::string_view title) {
    const auto time = std::time_t(std::clamp(record.at("time").get<double>(), 0.0, 1e11));
    told_ += fmt::format("\n{:%F %T} UTC, {}\n", fmt::gmtime(time), title);
  }

  void tell_job(const io::Json& record) {
    heading(record, "a job");
    entry("kind", record.at("kind"));
    entry("id", record.at("job"));
    entry("started by", record.at("started_by"));
    for (const char* group : {"sites", "workers"})
      entry(group, fmt::format("{}", fmt::join(record.at(group).get<std::vector<std::string>>(), ", ")));
    for (const auto& [key, value] : record.at("settings").items())
      if (in_full_ || key == "client.min_group" || key == "privacy.sites_see" || key == "privacy.gradients")
        entry("setting", key + " = " + value.get<std::string>());
  }

  void count(const std::string& what, const std::string& to, std::int64_t bytes) {
    auto total = std::ranges::find_if(totals_, [&](const Total& each) { return each.what == what && each.to == to; });
    if (total == totals_.end()) total = totals_.insert(total, {what, to});
    ++total->messages;
    total->bytes += bytes;
    if (in_full_) tell_totals();
  }

  std::string told_;
  bool in_full_;
  bool has_heading_ = false;
  std::vector<Total> totals_;
};

}  // namespace

std::string audit_story(const std::filesystem::path& file, bool in_full) {
  AuditStory story(in_full);
  io::read_records(file, [&](const io::Json& record) { story.add(record); });
  return story.finish();
}

}  // namespace labelmesh::tools

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "io/stewardship/audit_log.hpp"
#include "tools/commands/site_options.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

/// Prints an audit log job by job. What was sent is added up by its kind and its recipient.
class AuditPrinter {
 public:
  explicit AuditPrinter(bool in_full) : in_full_(in_full) {}

  void add(const io::Json& record) {
    if (record.at("version") != io::AuditLog::version)
      throw InputError("the audit log is not of version {}; use the labelmesh that wrote it", io::AuditLog::version);
    const auto text = [&](const char* key) { return record.at(key).get<std::string>(); };
    const std::string event = text("event");
    if (event == "sent") {
      if (!std::exchange(has_heading_, true)) heading(record, "outside a job");
      return count(text("what"), text("to"),
                   std::int64_t(record.at("bytes").get_ref<const io::Json::number_unsigned_t&>() % (1ULL << 40)));
    }
    print_totals();
    has_heading_ = event != "end";
    if (event == "job") print_job(record);
    if (event == "release") entry("release", fmt::format("{}: the site {}", text("release"), text("holds")));
    if (event == "awaiting") entry("waited", "for its steward");
    if (event == "approved") entry("approved", "by its steward");
    if (event == "refused") entry("refused", text("reason"));
    if (event == "end") entry("ended", text("status"));
  }

  void print_totals() {
    for (const auto& [what, to, messages, bytes] : std::exchange(totals_, {}))
      entry("sent", fmt::format("{} to {}: {}, {}", what, to, counted(messages, "message"), counted(bytes, "byte")));
  }

 private:
  struct Total {
    std::string what;
    std::string to;
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
  };

  static void entry(const char* name, const std::string& value) {
    std::string line = printable(value);
    // Another party's text must not pass for further lines.
    std::ranges::replace(line, '\n', ' ');
    if (!line.empty()) fmt::print("  {:<11} {}\n", name, line);
  }

  static void heading(const io::Json& record, std::string_view title) {
    const auto time = std::time_t(std::clamp(record.at("time").get<double>(), 0.0, 1e11));
    fmt::print("\n{:%F %T} UTC, {}\n", fmt::gmtime(time), title);
  }

  void print_job(const io::Json& record) const {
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
    if (in_full_) print_totals();
  }

  bool in_full_;
  bool has_heading_ = false;
  std::vector<Total> totals_;
};

}  // namespace

Action audit_command(CLI::App& command) {
  struct Options : SiteOptions {
    bool in_full = false;
  };
  auto options = std::make_shared<Options>();
  options->add_to(command);
  command.add_flag("--all", options->in_full, "List every setting, and every message by itself");

  return [options] {
    const auto cluster = config::load_cluster(options->file);
    const auto file = cluster.job.output / options->site_in(cluster).name / io::AuditLog::file_name;
    if (!exists(file))
      throw InputError("{} is missing; run this on the site's host, after its first job", file.string());
    fmt::print("The audit log of {}, from {}\n", printable(options->name), printable(file.string()));
    AuditPrinter printer(options->in_full);
    io::read_records(file, [&](const io::Json& record) { printer.add(record); });
    printer.print_totals();
    return 0;
  };
}

}  // namespace labelmesh::tools

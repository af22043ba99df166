#include "tools/launcher/progress.hpp"

#include <map>

#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

/// Where a stage starts and ends on the bar.
std::pair<double, double> span_of(const std::string& stage) {
  static const std::map<std::string, std::pair<double, double>> spans{
      {"completion", {0, 0.25}}, {"graph", {0.25, 0.5}}, {"propagation", {0.5, 0.95}}, {"delivery", {0.95, 1}}};
  return spans.contains(stage) ? spans.at(stage) : std::pair(0.0, 1.0);
}

}  // namespace

Progress::Progress() : terminal_(is_smart_terminal(STDERR_FILENO)) {}

void Progress::on_event(const io::Json& event) {
  const std::string kind = event["event"];
  if (kind == "start") {
    stage_ = "starting";
    began_ = now();
  }
  if (kind == "start" || kind == "pause") paused_ = event["paused"];
  if (kind == "finished") stage_.clear();
  if (kind == "stage" && event["state"] == "begin") {
    stage_ = event["stage"];
    done_ = span_of(stage_).first;
    rounds_ = 0;
    first_residual_ = 0;
    detail_.clear();
  } else if (kind == "stage" && terminal_) {
    print(fmt::format("  {:<12} {:6.2f} s{}", stage_, event["seconds"].get<double>(),
                      rounds_ > 0 ? fmt::format("  {} rounds", rounds_) : ""));
  } else if (kind == "round" || kind == "progress") {
    rounds_ = event["round"];
    detail_ = fmt::format("round {}", rounds_);
    if (!event.contains("tolerance") || !event["residual"].is_number()) return;
    // The residual falls by a steady factor, so its logarithm measures the way.
    const double residual = event["residual"];
    first_residual_ = std::max(first_residual_, residual);
    const double way =
        std::log(first_residual_ / residual) / std::log(first_residual_ / event["tolerance"].get<double>());
    const auto [from, to] = span_of(stage_);
    if (way > 0) done_ = std::max(done_, std::lerp(from, to, std::min(way, 1.0)));
    detail_ += fmt::format(", residual {:.1e}", residual);
  }
}

void Progress::on_log(const std::string& line) {
  // A log line is the time, the level, the node's name and the text. What was made of a site's columns is worth a look.
  constexpr std::size_t level_at = 13;
  const bool routine =
      line.size() > level_at && line.compare(level_at, 5, "info ") == 0 && line.find(": note: ") == std::string::npos;
  if (!terminal_ || !routine) print(printable(line));
}

void Progress::print(const std::string& line) {
  clear();
  fmt::print(stderr, "{}\n", line);
}

void Progress::draw() {
  if (!terminal_ || stage_.empty() || (shown_ && now() - drawn_ < interval())) return;
  constexpr int bar = 24;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::string line = fmt::format("  {:<12} {:6.2f} s  [{:-<{}}]  {}", stage_, seconds_since(began_),
                                       std::string(std::size_t(done_ * bar), '#'), bar, paused_ ? "paused" : detail_);
  fmt::print(stderr, "\r{}\x1b[K", line.substr(0, size.ws_col > 1 ? size.ws_col - 1 : 79));
  shown_ = true;
  drawn_ = now();
}

void Progress::clear() {
  if (std::exchange(shown_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace labelmesh::tools

#include "tools/launcher/narration.hpp"

#include <spdlog/spdlog.h>

namespace labelmesh::tools {

void narrate(const io::Json& event) {
  const auto text = [&](const char* key) { return event.value(key, std::string()); };
  const auto number = [&](const char* key) {
    return event.contains(key) && event[key].is_number() ? event[key].get<double>() : NAN;
  };
  const std::string kind = text("event");
  if (kind == "listening") spdlog::info("listening on {}", text("address"));
  if (kind == "stage" && text("state") == "end") spdlog::info("{} took {:.3f} s", text("stage"), number("seconds"));
  if (kind == "resumed") spdlog::info("resumed from the checkpoint of the {}", text("checkpoint"));
  if (kind == "pause" || (kind == "start" && event["paused"] == true))
    spdlog::info(event["paused"] == true ? "paused; `resume` in a console goes on" : "resumed");
  if (kind == "encoded")
    spdlog::info("encoded for {} ({}, any {} of {}), as {}", text("stage"), text("scheme"), number("k"), number("n"),
                 text("reason"));
  if (kind == "wrong")
    spdlog::warn(
        "{0} sent a wrong product in round {1}, and is set aside; check its host, and then `undrain {0}` in a console",
        text("node"), number("round"));
  if (kind == "reload") spdlog::info("the cluster file has changed; starting anew");
  if (kind == "node" && text("state") == "awaiting approval")
    spdlog::warn("the job waits for {}, whose steward must run `labelmesh approve`", text("name"));
  else if (kind == "node" && text("state") != "waiting")
    spdlog::log(text("state") == "ready" ? spdlog::level::info : spdlog::level::warn, "{} is {}", text("name"),
                text("state"));
  if (kind == "round" && (event.contains("residual") || event.contains("objective"))) {
    const char* measure = event.contains("residual") ? "residual" : "objective";
    // Every round at first, then ever more rarely.
    const double round = number("round");
    if (std::fmod(round, std::pow(10.0, std::floor(std::log10(round)))) == 0)
      spdlog::info("{} round {}: {} {:.2e}", text("stage"), round, measure, number(measure));
  }
  if (kind == "progress") spdlog::info("{} is at round {}", text("stage"), number("round"));
  if (kind == "finished" && event["summary"].contains("error"))
    spdlog::error(event["summary"]["error"].get<std::string>());
}

}  // namespace labelmesh::tools

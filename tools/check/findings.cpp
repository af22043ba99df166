#include "tools/check/findings.hpp"

#include <algorithm>

#include "config/error.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

bool Findings::examine(const std::string& topic, const std::function<std::string()>& look) {
  try {
    if (std::string text = look(); !text.empty()) all.push_back({Finding::Level::ok, topic, std::move(text)});
    return true;
  } catch (const InputError& error) {
    all.push_back({Finding::Level::bad_input, topic, error.what()});
  } catch (const std::exception& error) {
    all.push_back({Finding::Level::failure, topic, error.what()});
  }
  return false;
}

int Findings::print() const {
  using Level = Finding::Level;
  int problems = 0;
  for (const std::string_view topic :
       {"file", "keys", "hosts", "versions", "clocks", "network", "data", "output", "memory"})
    for (const Finding& finding : all) {
      if (finding.topic != topic) continue;
      const bool problem = finding.level > Level::note;
      const char* mark = finding.level == Level::ok ? "ok" : "note";
      fmt::print(problem ? stderr : stdout, "{:<8} {:<9} {}\n", problem ? "PROBLEM" : mark, topic,
                 printable(finding.text));
      std::fflush(stdout);
      problems += problem;
    }
  if (problems == 0) {
    fmt::print("No problem found.\n");
    return 0;
  }
  fmt::print(stderr, "{}.\n", counted(problems, "problem"));
  return std::ranges::count(all, Level::bad_input, &Finding::level) > 0 ? 2 : 1;
}

}  // namespace labelmesh::tools

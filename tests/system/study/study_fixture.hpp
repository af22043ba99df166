#pragma once

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "io/journal.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/watching.hpp"

namespace labelmesh::test {

/// Three sites, and the ways in which people reach into their study.
struct LongStudy {
  Running standing() const { return Running({"labelmesh", "run", cluster.file(), "--stay"}); }

  Finished tell(const std::vector<std::string>& commands) const {
    std::vector<std::string> arguments{"monitor", cluster.file(), "--timeout", "30"};
    for (const std::string& command : commands) arguments.insert(arguments.end(), {"-c", command});
    return run_labelmesh(arguments);
  }

  /// Runs the job again on the standing cluster, and says whether it has succeeded.
  bool again() const { return tell({"start", "wait"}).status == 0; }

  std::vector<std::string> lines(const std::string& file) const {
    std::vector<std::string> all;
    boost::split(all, boost::trim_copy(cluster.folder().read(file)), boost::is_any_of("\n"));
    return all;
  }

  void write_lines(const std::string& file, const std::vector<std::string>& all) const {
    cluster.folder().write(file, fmt::format("{}\n", fmt::join(all, "\n")));
  }

  std::vector<io::Json> records(const std::string& file, const std::string& event = "") const {
    std::vector<io::Json> found;
    io::read_records(cluster.folder() / file, [&](const io::Json& record) {
      if (event.empty() || record["event"] == event) found.push_back(record);
    });
    return found;
  }

  TestCluster cluster{{.sites = 3, .rows = 900}};
};

}  // namespace labelmesh::test

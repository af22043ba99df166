#pragma once

#include <map>

#include "tests/system/hosts/saboteur.hpp"

namespace labelmesh::test {

/// Runs jobs under seeded faults. Each must end with the undisturbed labels or a clear error, and leave no process, no
/// partial file and no other groups than the first.
class Campaign {
 public:
  explicit Campaign(bool on_hosts);
  void run(std::uint64_t usual_count);

 private:
  enum class Scenario : std::uint8_t { labelling, first_release, training, standing, answers };

  Running labelmesh(const std::vector<std::string>& arguments) const;
  std::filesystem::path groups_of(int site) const;
  void configure(bool restarts) const;
  void run_once(std::uint64_t seed);
  int finish_standing(Running& launcher) const;
  std::vector<std::string> predictions() const;
  void check_files_are_whole() const;
  void check_groups(bool may_be_missing) const;

  TestCluster cluster_{{.sites = TestHosts::count, .rows = 1200, .classes = 4}};
  std::vector<std::string> expected_ = cluster_.undisturbed_labels();
  std::vector<std::string> groups_;
  std::vector<std::string> expected_predictions_;
  std::optional<TestHosts> hosts_;
  Tally tally_;
};

}  // namespace labelmesh::test

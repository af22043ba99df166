#pragma once

#include "math/types.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {

struct ClusterShape {
  Index sites = 5;
  Index rows = 2000;  ///< in all
  Index columns = 8;
  Index classes = 3;
  Index labels = 5;  ///< of each class
  std::uint64_t seed = 1;
};

/// Overlapping clouds of rows as the files of sites site0, site1, ... in a temporary folder. Row i has the class
/// i mod classes and lies at site (i / classes) mod sites.
class TestCluster {
 public:
  explicit TestCluster(const ClusterShape& shape = {});

  /// Writes the cluster file, with further tables, and further lines for the first sites.
  void configure(const std::string& tables, const std::vector<std::string>& client_lines = {}) const;

  const Scratch& folder() const { return folder_; }
  std::string file() const { return folder_ / "cluster.toml"; }
  const Matrix& rows() const { return rows_; }
  Index site_of(Index row) const { return row / shape_.classes % shape_.sites; }
  static std::string id_of(Index row) { return "patient-" + std::to_string(7'000'000 + row); }

  Finished run() const { return run_labelmesh({"run", file()}); }

  /// Of the last job, whether it failed or not.
  io::Json summary() const;
  std::vector<io::Json> events(const std::string& kind) const;

  /// Waits for an event of this kind that has these fields.
  bool await(const std::string& kind, const io::Json& fields = io::Json::object()) const;

  /// The process of a node; 0 if it has none.
  pid_t pid_of(const std::string& node) const;

  /// Whether all processes of this cluster are gone, or soon are.
  bool leaves_no_process() const;

  /// Each row's label as written; empty where there is none.
  std::vector<std::string> labels() const;
  double accuracy() const;

  /// The share of rows whose label is as in `earlier`.
  double agreement(const std::vector<std::string>& earlier) const;

  /// Runs the job with no further settings than these, and returns its labels. It leaves no results behind.
  std::vector<std::string> undisturbed_labels(const std::string& tables = "") const;

 private:
  std::string newest(const std::string& name) const;

  ClusterShape shape_;
  Matrix rows_;
  Scratch folder_;
};

/// The paper's setting, in which each row is a node of the graph. Further keys of [privacy] may follow it.
inline const std::string single_rows = "[privacy]\nmin_group = 1\n";

/// Makes each round take so long that a test can act in the middle of propagation.
inline constexpr auto slow_rounds = "[faults]\nstraggler_probability = 1\nstraggler_delay = \"60ms\"\n";

}  // namespace labelmesh::test

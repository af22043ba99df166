#pragma once

#include "config/cluster.hpp"
#include "math/types.hpp"

namespace labelmesh::tools {

/// How a run did on the rows whose label was hidden.
struct Score {
  std::string site;
  Index rows = 0;
  Index correct = 0;
  Index unreached = 0;       ///< these count as wrong
  double squared_error = 0;  ///< regression: summed over the reached rows

  double accuracy() const { return static_cast<double>(correct) / static_cast<double>(rows); }
  double rms_error() const { return std::sqrt(squared_error / static_cast<double>(rows - unreached)); }
};

struct TrialScore {
  config::Task task;
  Score total;
  std::vector<Score> sites;

  void add(const Score& site);
};

/// How the labels of a site in the cluster's output folder compare with the trial's truth.
Score score_site(const config::Cluster& trial, const std::string& site);

/// Throws an InputError if the trial in `folder` has not been run.
TrialScore score_trial(const std::filesystem::path& folder);

}  // namespace labelmesh::tools

#pragma once

#include <optional>

#include "math/completion/descent.hpp"
#include "math/decision/appraisal.hpp"
#include "math/graph/reach.hpp"
#include "math/planning/latency.hpp"
#include "math/planning/round_model.hpp"
#include "messages/requests.hpp"

/// What a job has found. Each stage fills in its part, so a failed job's summary holds what was known by then.
namespace labelmesh::pipeline {

enum class Status { converged, planned, out_of_rounds, diverged, bad_input, site_missing, aborted, stopped, failed };

/// 0 for a job that is done, 2 for bad input, and 1 for any other failure.
constexpr int exit_status(Status status) { return status <= Status::planned ? 0 : status == Status::bad_input ? 2 : 1; }

struct JobFigures {
  std::int64_t rows = 0;
  Index rank = 0;
  std::vector<std::string> classes;
};

struct SearchFigures {
  math::Reach reach;
  double seconds = 0;
};

struct GraphFigures {
  Index nodes = 0;
  Index edges = 0;
  double sigma = 0;  ///< of a dense graph
};

/// The code of a round: it ended at k of n replies.
struct CodeFigures {
  config::Scheme scheme = config::Scheme::local;
  Index n = 1;
  Index k = 1;
};

struct SolverFigures {
  Index rounds = 0;
  double residual = 0;
  CodeFigures code;
};

struct LearnerFigures {
  std::string name;
  double weight = 0;  ///< its share of the blend
};

struct SiteFigures {
  std::string name;
  messages::ResultCounts counts;
};

/// What `plan` expects of one scheme and k.
struct Forecast {
  config::Scheme scheme = config::Scheme::local;
  Index k = 1;
  double round_seconds = 0;
  double round_bytes = 0;
  double total_seconds = 0;
};

/// What `plan` has measured of the clients.
struct LinkFigures {
  math::Route route;
  std::vector<double> round_trips;
  math::ShiftedExponential fit;
  Index n = 0;
  Index best_k = 0;  ///< under the MDS code
};

struct Plan {
  messages::RankCurve ranks;
  double assumed_rounds = 0;
  std::optional<LinkFigures> links;  ///< unless only the server may compute
  std::vector<Forecast> options;
  Forecast fastest;
};

struct Summary {
  Status status = Status::converged;
  std::string error;
  std::vector<std::pair<std::string, double>> seconds;  ///< of each stage
  std::optional<JobFigures> job;
  math::DescentSummary descent;
  std::optional<SearchFigures> search;
  std::optional<GraphFigures> graph;
  std::optional<SolverFigures> solver;
  std::vector<LearnerFigures> learners;
  math::Appraisal appraisal;  ///< for regression, in the unit of the values
  std::vector<SiteFigures> sites;
  bool counts_rounded = false;  ///< to five, by the sites that have released means
  std::optional<Plan> plan;
  bool reused = false;  ///< the graph is that of the last job
  std::vector<std::string> resumed;
  std::vector<std::string> notes;
};

}  // namespace labelmesh::pipeline

#pragma once

#include "actors/job/context.hpp"
#include "math/completion/descent.hpp"
#include "math/decision/decision.hpp"
#include "math/graph/graph.hpp"

/// The steps of a run, in their order, and what each hands on.
namespace labelmesh::actors {

/// Every row's place, site by site: the factor V of the distance matrix.
struct Completion {
  Matrix points;
  std::vector<io::SiteLabels> labels;  ///< of each site
  math::DescentSummary descent;
};

/// The graph. Its nodes are the different rows, ordered so that neighbours sit together.
struct Neighbourhood {
  std::vector<RowId> node_of_row;
  std::vector<RowId> row_of_node;  ///< its first row
  math::SparseMatrix weights;      ///< between nearest neighbours
  double sigma = 0;                ///< of the dense graph
};

struct Labelling {
  math::Decision decision;
  std::vector<std::uint8_t> reached;
  std::vector<double> values;  ///< regression: of each node
};

/// What the steps have found so far. Checkpoints are saved from its parts while the job goes on.
struct Outcome {
  std::shared_ptr<const Completion> completion;
  io::Classes classes;               ///< none for regression
  std::vector<double> class_shares;  ///< if they are stated
  std::shared_ptr<const Neighbourhood> neighbourhood;
  Labelling labelling;

  /// The weights between the nodes, sparse or dense.
  std::shared_ptr<math::Graph> graph() const;
};

/// Step 1, begun: the sites' first contributions, which also tell whether checkpoints still hold.
std::vector<messages::Contribution> greet_sites(JobContext& job);

/// Step 1: the sites agree on columns, scaling and anchors. The server only adds and passes on.
messages::Pact agree(JobContext& job, std::vector<messages::Contribution> contributions, bool for_curve = false);

/// Step 2.
Completion complete(JobContext& job, const messages::Pact& pact);

/// Adds how the completion went to the summary.
void describe(JobContext& job, const Completion& completion);

/// Step 3.
Neighbourhood connect(JobContext& job, const Matrix& points);

/// Step 4. Throws Unconverged.
Labelling propagate(JobContext& job, const Outcome& outcome);

/// Step 5: each site gets the labels of its own rows. Returns their counts, for the summary.
io::Json deliver(JobContext& job, const Outcome& outcome);

struct Unconverged : std::runtime_error {
  Unconverged(std::string status, const std::string& reason) : std::runtime_error(reason), status(std::move(status)) {}
  std::string status;
};

}  // namespace labelmesh::actors

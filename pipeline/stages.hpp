#pragma once

#include "math/completion/descent.hpp"
#include "math/decision/decision.hpp"
#include "math/graph/graph.hpp"
#include "math/graph/point_index.hpp"
#include "pipeline/context.hpp"

/// The steps of a run, in their order, and what each hands on.
namespace labelmesh::pipeline {

/// What a site has told of its release.
struct SiteGroups {
  std::vector<RowId> sizes;  ///< empty if the groups are its rows
  bool of_rows = false;
  bool fully_labelled = false;
  std::uint64_t means_fingerprint = 0;
};

/// Every group's place, site by site: the factor V of the distance matrix.
struct Completion {
  Matrix points;
  std::vector<io::SiteLabels> labels;  ///< of each site
  math::DescentSummary descent;
};

/// The graph. Its nodes are the different rows of the completion, ordered so that neighbours sit together.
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
  double offset = 0;           ///< regression: the middle of the given values
  double unit = 1;             ///< and their range
  math::Given given;
  Matrix iterate;  ///< the solver's last, if a later job may start from it
};

/// What the steps have found so far. Checkpoints are saved from its parts while the job goes on.
struct Outcome {
  std::shared_ptr<const Completion> completion;
  io::Classes classes;               ///< none for regression
  std::vector<double> class_shares;  ///< if they are stated
  std::shared_ptr<const Neighbourhood> neighbourhood;
  Labelling labelling;
  std::vector<SiteGroups> sites;
  std::vector<std::uint8_t> coarse;  ///< of each site: whether its targets of regression are left out
  std::shared_ptr<const messages::SealedState> agreement;
  std::shared_ptr<const math::PointIndex> index;  ///< of groups, unless the graph is from a checkpoint
  Index labels_of_graph = 0;                      ///< the number of labels that there were when the graph was built

  /// Whether any site has released means.
  bool is_grouped() const { return !std::ranges::all_of(sites, &SiteGroups::of_rows); }

  /// The weights between the nodes, sparse or dense.
  std::shared_ptr<math::Graph> graph() const;
};

/// Step 1, begun: the sites' first contributions, which also tell whether checkpoints still hold.
std::vector<messages::Contribution> greet_sites(JobContext& job);

/// Step 1: the sites agree on columns, scaling and anchors. The server only adds and passes on.
messages::SealedState agree(JobContext& job, std::vector<messages::Contribution> contributions, bool for_curve = false);

/// One round of that: a site takes the agreement a step further.
messages::SealedState conclude(JobContext& job, messages::SealedState state,
                               std::vector<messages::Contribution> contributions, bool for_curve = false);

/// Steps 1 to 3 for a job in which only labels have changed since `earlier`: fills `outcome` with that job's graph and
/// today's labels, if the graph still serves.
bool reuse_graph(JobContext& job, const Outcome& earlier, const std::vector<messages::Contribution>& contributions,
                 Outcome& outcome);

Index count_labels(const Completion& completion);

/// Throws unless a site's labels are of that many groups, and fit the task.
void require_sound_labels(const JobContext& job, std::size_t site, const io::SiteLabels& labels, Index groups);

/// Step 2.
Completion complete(JobContext& job, const messages::SealedState& state);

/// Adds how the completion went to the summary.
void describe(JobContext& job, const Completion& completion);

/// Step 3.
Neighbourhood connect(JobContext& job, const Completion& completion, const math::PointIndex& index, bool of_means);

/// Step 4. Throws Unconverged.
Labelling propagate(JobContext& job, const Outcome& outcome);

/// Step 5: each site gets the scores from which it labels its own rows, and held-out labels settle how they are blended
/// with its learners. Returns the sites' counts, for the summary.
std::vector<SiteFigures> deliver(JobContext& job, const Outcome& outcome);

struct Unconverged : std::runtime_error {
  Unconverged(Status status, const std::string& reason) : std::runtime_error(reason), status(status) {}
  Status status;
};

}  // namespace labelmesh::pipeline

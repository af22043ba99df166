#include "math/columns.hpp"
#include "math/graph/bridges.hpp"
#include "math/graph/gaussian.hpp"
#include "math/graph/weights.hpp"
#include "pipeline/shared_search.hpp"
#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {
namespace {

std::vector<RowId> labelled_nodes(const Completion& completion, const math::PointIndex& index) {
  std::vector<RowId> nodes;
  Index first = 0;
  for (const io::SiteLabels& site : completion.labels) {
    for (const RowId row : site.rows) nodes.push_back(index.node_of_row[first + row]);
    first += site.site_rows;
  }
  return nodes;
}

}  // namespace

Neighbourhood connect(JobContext& job, const Completion& completion, const math::PointIndex& index, bool of_means) {
  const Matrix& points = completion.points;
  const Index count = job.cluster.graph.neighbours;
  const bool dense = job.cluster.graph.kind == config::GraphKind::dense;
  const bool by_shared = of_means && !dense;
  Neighbourhood graph{index.node_of_row, index.row_of_node};
  const Time start = now();
  const math::Candidates neighbours =
      find_neighbours(job, index.cells, points, index.row_of_node, by_shared ? 2 * count : count);
  job.summary.search->seconds = seconds_since(start);
  graph.weights = by_shared ? math::shared_neighbour_weights(neighbours, count) : math::neighbour_weights(neighbours);
  if (dense) {
    graph.sigma = job.cluster.graph.sigma ? *job.cluster.graph.sigma : math::choose_sigma(neighbours);
  } else {
    math::Bridges(graph.weights, points, index, count).add_to(graph.weights, labelled_nodes(completion, index));
  }
  return graph;
}

std::shared_ptr<math::Graph> Outcome::graph() const {
  if (neighbourhood->sigma == 0)
    return math::sparse_graph(std::shared_ptr<const math::SparseMatrix>(neighbourhood, &neighbourhood->weights));
  return math::dense_graph({math::gather_rows(completion->points, neighbourhood->row_of_node), neighbourhood->sigma,
                            Vector::Ones(neighbourhood->weights.rows())});
}

}  // namespace labelmesh::pipeline

#include "actors/job/shared_search.hpp"
#include "actors/job/stages.hpp"
#include "math/columns.hpp"
#include "math/graph/gaussian.hpp"
#include "math/graph/repeats.hpp"
#include "math/graph/weights.hpp"

namespace labelmesh::actors {

Neighbourhood connect(JobContext& job, const Matrix& points) {
  const std::vector<RowId> first_copy = math::first_copies(points);
  Neighbourhood graph{.node_of_row = std::vector<RowId>(points.rows())};
  for (RowId row = 0; row < points.rows(); ++row)
    if (first_copy[row] == row) graph.row_of_node.push_back(row);

  const math::Candidates neighbours = [&] {
    const math::Cells cells = math::make_cells(points, graph.row_of_node, job.cluster.job.seed);
    const Time start = now();
    auto found = find_neighbours(job, cells, points, graph.row_of_node);
    job.summary["graph"]["search_seconds"] = rounded(seconds_since(start));
    return found;
  }();
  graph.weights = math::neighbour_weights(neighbours);
  if (job.cluster.graph.kind == config::GraphKind::dense)
    graph.sigma = job.cluster.graph.sigma ? *job.cluster.graph.sigma : math::choose_sigma(neighbours);

  for (RowId node = 0; node < graph.row_of_node.size(); ++node) graph.node_of_row[graph.row_of_node[node]] = node;
  for (RowId row = 0; row < points.rows(); ++row) graph.node_of_row[row] = graph.node_of_row[first_copy[row]];
  return graph;
}

std::shared_ptr<math::Graph> Outcome::graph() const {
  if (neighbourhood->sigma == 0)
    return math::sparse_graph(std::shared_ptr<const math::SparseMatrix>(neighbourhood, &neighbourhood->weights));
  return math::dense_graph({math::gather_rows(completion->points, neighbourhood->row_of_node), neighbourhood->sigma,
                            Vector::Ones(neighbourhood->weights.rows())});
}

}  // namespace labelmesh::actors

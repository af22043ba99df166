#include "math/training/stand_ins.hpp"

#include "math/graph/point_index.hpp"
#include "math/random.hpp"
#include "math/release/own_frame.hpp"
#include "math/release/views.hpp"

namespace labelmesh::math {

Examples scatter_about_means(const Examples& means, std::uint64_t seed) {
  // Only means that lie near each other differ as the members of a group do. Among few, there are none such.
  const Index neighbours = std::min<Index>(30, means.inputs.rows() / 50);
  if (neighbours == 0) return means;
  const HeldRows inputs(means.inputs);
  const PointIndex index(points_in_own_frame(inputs, inputs, {.rule = ScalingOptions::Rule::none}), seed);
  const Candidates near = index.neighbours(neighbours, usual_recall);
  Random random(seed);
  Examples scattered{Matrix(stand_ins_per_mean * means.inputs.rows(), means.inputs.cols())};
  std::vector<RowId> alike;
  for (RowId mean = 0; mean < means.inputs.rows(); ++mean) {
    alike.assign(1, mean);
    const auto nearest = near.row(index.node_of_row[mean]);
    for (const Candidate each : nearest)
      if (const RowId other = index.row_of_node[point_of(each)];
          means.targets[other] == means.targets[mean] && distance_of(each) <= 4 * distance_of(nearest[0]))
        alike.push_back(other);
    for (Index copy = 0; copy < stand_ins_per_mean; ++copy) {
      const std::size_t from = random() % alike.size();
      const std::size_t to = (from + 1 + random() % std::max<std::size_t>(1, alike.size() - 1)) % alike.size();
      scattered.inputs.row(std::ssize(scattered.targets)) =
          means.inputs.row(mean) + means.inputs.row(alike[to]) - means.inputs.row(alike[from]);
      scattered.targets.push_back(means.targets[mean]);
      scattered.weights.push_back(means.weights[mean] / stand_ins_per_mean);
    }
  }
  return scattered;
}

}  // namespace labelmesh::math

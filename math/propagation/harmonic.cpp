#include "math/propagation/system.hpp"

namespace labelmesh::math {

Method harmonic(const LabelledGraph& labelled) {
  // X is the departure from the mean label, which is where the scores lie far from any label.
  Method method{std::vector<std::uint8_t>(labelled.graph.size()), 1, labelled.graph.apply(labelled.centred_values())};
  for (const RowId node : labelled.given.nodes) method.fixed[node] = 1;
  method.scores = [&labelled](Matrix x) {
    for (Index node = 0; node < x.rows(); ++node)
      if (labelled.component[node] >= 0) x.row(node) += labelled.component_means.row(labelled.component[node]);
    for (Index i = 0; i < labelled.given.values.rows(); ++i)
      x.row(labelled.given.nodes[i]) = labelled.given.values.row(i);
    return x;
  };
  return method;
}

}  // namespace labelmesh::math

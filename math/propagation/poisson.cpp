#include "math/propagation/system.hpp"

namespace labelmesh::math {

Method poisson(const LabelledGraph& labelled) {
  // The equation leaves a constant free in each component. Fixing its best-connected node settles that, and the
  // node's own equation follows from the others, as the sources sum to zero.
  Method method{std::vector<std::uint8_t>(labelled.graph.size()), 1, labelled.centred_values()};
  std::vector<Index> hubs(labelled.component_means.rows(), -1);
  for (Index node = 0; node < labelled.degree.size(); ++node)
    if (const auto part = labelled.component[node];
        part >= 0 && (hubs[part] < 0 || labelled.degree[node] > labelled.degree[hubs[part]]))
      hubs[part] = node;
  for (const Index hub : hubs) method.fixed[hub] = 1;

  method.scores = [&labelled](Matrix x) {
    MatrixD sums = MatrixD::Zero(labelled.component_means.rows(), x.cols());
    VectorD volumes = VectorD::Constant(sums.rows(), 1e-300);
    for (Index node = 0; node < x.rows(); ++node)
      if (const auto part = labelled.component[node]; part >= 0) {
        sums.row(part) += labelled.degree[node] * x.row(node).cast<double>();
        volumes[part] += labelled.degree[node];
      }
    // A trace of the mean label decides where a component holds one class, and all its scores would be 0.
    const Matrix shifts =
        1e-7F * labelled.component_means - Matrix((sums.array().colwise() / volumes.array()).cast<float>());
    for (Index node = 0; node < x.rows(); ++node)
      if (labelled.component[node] >= 0) x.row(node) += shifts.row(labelled.component[node]);
    return x;
  };
  return method;
}

}  // namespace labelmesh::math

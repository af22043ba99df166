#include "math/propagation/system.hpp"

namespace labelmesh::math {

Method spreading(const LabelledGraph& labelled, double alpha) {
  // With F = H^½ X, the equation is (H − α W) X = H^½ Y.
  const Given& given = labelled.given;
  Method method{std::vector<std::uint8_t>(labelled.graph.size()), alpha,
                Matrix::Zero(labelled.graph.size(), given.values.cols())};
  for (Index i = 0; i < given.values.rows(); ++i)
    method.sources.row(given.nodes[i]) = std::sqrt(labelled.degree[given.nodes[i]]) * given.values.row(i);
  method.scores = [&labelled, &given](Matrix x) {
    x.array().colwise() *= labelled.degree.array().sqrt();
    for (Index i = 0; i < given.values.rows(); ++i)
      if (labelled.degree[given.nodes[i]] == 0) x.row(given.nodes[i]) = given.values.row(i);
    return x;
  };
  return method;
}

}  // namespace labelmesh::math

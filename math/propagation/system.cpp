#include "math/propagation/system.hpp"

#include "math/columns.hpp"
#include "math/parallel.hpp"
#include "math/propagation/multilevel.hpp"

namespace labelmesh::math {

LabelledGraph::LabelledGraph(const Graph& weights, const Given& labels)
    : graph(weights),
      given(labels),
      degree(weights.apply(Matrix::Ones(weights.size(), 1))),
      component(weights.size(), -1) {
  const std::vector<RowId> roots = graph.components();
  std::int32_t count = 0;
  for (const RowId node : given.nodes)
    if (component[roots[node]] < 0) component[roots[node]] = count++;
  for (std::size_t node = 0; node < roots.size(); ++node) component[node] = component[roots[node]];

  MatrixD sums = MatrixD::Zero(count, given.values.cols());
  VectorD sizes = VectorD::Zero(count);
  for (Index i = 0; i < given.values.rows(); ++i) {
    sums.row(component[given.nodes[i]]) += given.values.row(i).cast<double>();
    ++sizes[component[given.nodes[i]]];
  }
  component_means = (sums.array().colwise() / sizes.array()).cast<float>();
}

std::vector<std::uint8_t> LabelledGraph::reached() const {
  std::vector<std::uint8_t> marks(component.size());
  std::ranges::transform(component, marks.begin(), [](std::int32_t each) { return each >= 0; });
  return marks;
}

Matrix LabelledGraph::centred_values() const {
  Matrix values = Matrix::Zero(graph.size(), given.values.cols());
  for (Index i = 0; i < given.values.rows(); ++i)
    values.row(given.nodes[i]) = given.values.row(i) - component_means.row(component[given.nodes[i]]);
  return values;
}

System::System(const LabelledGraph& labelled, Method method)
    : labelled_(labelled), method_(std::move(method)), scale_(labelled.graph.size()) {
  for (RowId node = 0; node < scale_.size(); ++node) {
    method_.fixed[node] |= labelled.component[node] < 0 || !(degree()[node] > 0);
    scale_[node] = method_.fixed[node] ? 0 : 1 / std::sqrt(degree()[node]);
    if (!method_.fixed[node]) watched_.push_back(node);
  }
  const std::size_t stride = watched_.size() / 2048 + 1;
  for (std::size_t i = 0; i * stride < watched_.size(); ++i) watched_[i] = watched_[i * stride];
  watched_.resize((watched_.size() + stride - 1) / stride);
  method_.sources.array().colwise() *= scale_.array();
  graph_ = labelled.graph.scaled(float(std::sqrt(method_.alpha)) * scale_);
}

Matrix System::start_from(Matrix u) const {
  if (u.rows() != right_side().rows() || u.cols() != right_side().cols()) return {};
  u.array().colwise() *= (scale_.array() > 0).cast<float>();
  return u;
}

std::unique_ptr<Operator> System::preconditioner() const {
  return std::make_unique<Multilevel>(labelled_.graph, degree(), method_.alpha, method_.fixed);
}

Matrix System::residual(const Matrix& u, const Matrix& right_side) const {
  const SparseMatrix* weights = labelled_.graph.stored();
  if (!weights) return graph_->apply(u) + right_side - u;
  // On a long thin graph, the rounding of S is as large as its smallest eigenvalue. The weights' differences are exact.
  const Matrix x = scale_.asDiagonal() * u;
  Matrix result = weighted_differences(*weights, x);
  const auto alpha = float(method_.alpha);
  parallel_for(u.rows(), 4096, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      result.row(i) = right_side.row(i) + alpha * scale_[i] * result.row(i) - float(1 - method_.alpha) * u.row(i);
  });
  return result;
}

VectorD System::spread(const Matrix& u) const {
  if (watched_.empty()) return VectorD::Zero(u.cols());
  // What is constant in X is a multiple of √degree in U.
  const Vector flat = Vector(degree()(watched_)).cwiseSqrt().normalized();
  const Matrix some = gather_rows(u, watched_);
  const Matrix varying = some - flat * (flat.transpose() * some);
  const VectorD spreads =
      (varying.cwiseAbs().colwise().mean() + 1e-2F * some.cwiseAbs().colwise().mean()).transpose().cast<double>();
  // A class that hardly shows need not be known better than the others.
  return spreads.cwiseMax(0.1 * spreads.mean());
}

Matrix System::scores(Matrix u) const {
  u.array().colwise() *= scale_.array();
  return method_.scores(std::move(u));
}

}  // namespace labelmesh::math

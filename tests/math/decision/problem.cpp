#include "tests/math/decision/problem.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <Eigen/Cholesky>

#include "math/random.hpp"

namespace labelmesh::test {
namespace {

math::SparseMatrix without_zeros(const Matrix& dense) {
  math::SparseMatrix sparse;
  for (Index i = 0; i < dense.rows(); ++i, sparse.end_row())
    for (RowId j = 0; j < dense.cols(); ++j)
      if (dense(i, j) > 0) sparse.entries.push_back({j, dense(i, j)});
  return sparse;
}

}  // namespace

Problem Problem::path(Index nodes) {
  Matrix dense = Matrix::Zero(nodes, nodes);
  dense.diagonal(1).setOnes();
  dense.diagonal(-1).setOnes();
  return {without_zeros(dense), std::vector<int>(nodes)};
}

Problem Problem::clouds(const std::vector<Index>& sizes, float distance, std::uint64_t seed) {
  constexpr Index neighbours = 8;
  std::vector<int> truth;
  for (int c = 0; c < std::ssize(sizes); ++c) truth.insert(truth.end(), sizes[c], c);
  const Index nodes = std::ssize(truth);
  math::Random random(seed);
  Matrix points = math::gaussian(nodes, 12, random);
  for (Index i = 0; i < nodes; ++i) points(i, truth[i]) += distance;

  Matrix dense = Matrix::Zero(nodes, nodes);
  std::vector<Index> order(nodes);
  for (Index i = 0; i < nodes; ++i) {
    const Vector squares = (points.rowwise() - points.row(i)).rowwise().squaredNorm();
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + neighbours + 1, order.end(),
                      [&](Index a, Index b) { return squares[a] < squares[b]; });
    for (Index k = 1; k <= neighbours; ++k)
      dense(i, order[k]) = std::exp(-4 * squares[order[k]] / squares[order[neighbours]]);
  }
  return {without_zeros(dense + dense.transpose()), truth};
}

void Problem::append(const Problem& other) {
  const RowId offset = weights.rows();
  for (Index i = 0; i < other.weights.rows(); ++i, weights.end_row())
    for (const math::Entry& edge : other.weights.row(i)) weights.entries.push_back({edge.column + offset, edge.value});
  truth.insert(truth.end(), other.truth.begin(), other.truth.end());
  for (const auto& [node, c] : other.labels) labels[node + offset] = c;
}

void Problem::label(const std::vector<Index>& counts, std::uint64_t seed) {
  math::Random random(seed);
  for (int c = 0; c < std::ssize(counts); ++c)
    for (Index left = counts[c]; left > 0;)
      if (const RowId node = random() % truth.size(); truth[node] == c) left -= labels.emplace(node, c).second;
}

math::Given Problem::given() const {
  int classes = 0;
  for (const auto& [node, c] : labels) classes = std::max(classes, c + 1);
  math::Given given{{}, Matrix::Zero(std::ssize(labels), classes)};
  for (const auto& [node, c] : labels) {
    given.values(std::ssize(given.nodes), c) = 1;
    given.nodes.push_back(node);
  }
  return given;
}

std::vector<std::uint8_t> Problem::reached() const {
  std::vector<std::uint8_t> reached(truth.size());
  std::vector<RowId> waiting = given().nodes;
  while (!waiting.empty()) {
    const RowId node = waiting.back();
    waiting.pop_back();
    if (std::exchange(reached[node], 1)) continue;
    for (const math::Entry& edge : weights.row(node)) waiting.push_back(edge.column);
  }
  return reached;
}

Matrix Problem::scores(math::Scores kind, const math::Given& given) const {
  const Index nodes = weights.rows();
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(nodes, nodes);
  for (Index i = 0; i < nodes; ++i)
    for (const math::Entry& edge : weights.row(i)) system(i, edge.column) -= edge.value;
  const VectorD degrees = -system.rowwise().sum();
  Eigen::MatrixXd sources = Eigen::MatrixXd::Zero(nodes, given.values.cols());
  sources(given.nodes, Eigen::all) = given.values.cast<double>();

  if (kind == math::Scores::spreading) {
    const VectorD scale = degrees.cwiseSqrt().cwiseInverse();
    system = 0.99 * scale.asDiagonal() * system * scale.asDiagonal();
    system.diagonal().setOnes();
  } else if (kind == math::Scores::poisson) {
    sources(given.nodes, Eigen::all).rowwise() -= given.values.cast<double>().colwise().mean();
    system.diagonal() = degrees * (1 + 1e-7);
  } else {
    // A huge weight to its own value holds each label fixed.
    constexpr double hold = 1e12;
    system.diagonal() = degrees.array() + 1e-12;
    for (const RowId node : given.nodes) system(node, node) += hold;
    sources *= hold;
  }
  return system.llt().solve(sources).cast<float>();
}

math::Decision Problem::decide(math::Scores kind, std::vector<double> shares) const {
  return math::decide({kind, scores(kind), given(), weights, reached(), std::move(shares)});
}

double Problem::accuracy(const std::vector<std::int32_t>& classes) const {
  double right = 0;
  for (RowId node = 0; node < truth.size(); ++node) right += !labels.contains(node) && classes[node] == truth[node];
  return right / double(truth.size() - labels.size());
}

std::vector<std::int32_t> argmax(const Matrix& scores) {
  std::vector<std::int32_t> classes(scores.rows());
  for (Index i = 0; i < scores.rows(); ++i) scores.row(i).maxCoeff(&classes[i]);
  return classes;
}

}  // namespace labelmesh::test

#include "math/propagation/multilevel.hpp"

#include <Eigen/Cholesky>

#include "math/columns.hpp"
#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// Below 1, so that a Jacobi step damps the roughest modes too.
constexpr float smoothing_step = 0.8F;

/// A correction that is constant on groups falls short of the smooth error it stands for.
constexpr float overshoot = 1.3F;

/// The identity and the coarse correction are added, so both count the modes in between.
constexpr double coarse_weight = 0.7;

/// The residual of a dense graph carries the rounding errors of its products, which a mode of eigenvalue λ magnifies
/// by 1 / λ. A leak of this share of the degree bounds that.
constexpr double dense_least_leak = 1e-2;

/// A Laplacian with leaks: (A x)ᵢ = leakᵢ xᵢ + Σ wᵢⱼ (xᵢ − xⱼ). Groups of its nodes form one again.
struct LeakyGraph {
  SparseMatrix weights;
  VectorD leak;
};

LeakyGraph with_leaks(SparseMatrix weights, const VectorD& leak, const Aggregates& groups) {
  LeakyGraph coarse{std::move(weights), VectorD::Zero(groups.count)};
  for (Index node = 0; node < leak.size(); ++node)
    if (groups.of_node[node] != Aggregates::none) coarse.leak[groups.of_node[node]] += leak[node];
  return coarse;
}

SparseMatrix spreading_matrix(const Aggregates& groups, const Vector& factor) {
  SparseMatrix spread;
  for (Index node = 0; node < factor.size(); ++node, spread.end_row())
    if (groups.of_node[node] != Aggregates::none) spread.entries.push_back({groups.of_node[node], factor[node]});
  return spread;
}

}  // namespace

/// Solves one coarse system approximately: by a Jacobi step before and after the next level's correction, or
/// directly if it is small.
class Multilevel::Level {
 public:
  explicit Level(LeakyGraph graph) : weights_(std::move(graph.weights)) {
    VectorD diagonal = graph.leak;
    for (Index i = 0; i < diagonal.size(); ++i)
      for (const Entry& edge : weights_.row(i)) diagonal[i] += edge.value;
    if (diagonal.size() <= few_groups) {
      Eigen::MatrixXd system = (diagonal * (1 + 1e-12)).asDiagonal();
      for (Index i = 0; i < diagonal.size(); ++i)
        for (const Entry& edge : weights_.row(i)) system(i, edge.column) -= edge.value;
      direct_.compute(system);
      return;
    }
    leak_ = graph.leak.cast<float>();
    step_ = smoothing_step * diagonal.cwiseInverse().cast<float>();
    const Aggregates groups = aggregate(weights_);
    gather_ = groups.members();
    spread_ = spreading_matrix(groups, Vector::Constant(diagonal.size(), overshoot));
    next_ = std::make_unique<Level>(with_leaks(coarse_weights(weights_, groups), graph.leak, groups));
    next_->twice_ = 5 * next_->weights_.entries.size() < 2 * weights_.entries.size();
  }

  Matrix solve(const Matrix& b) const {
    if (!next_) return direct_.solve(Eigen::MatrixXd(b.cast<double>())).cast<float>();
    Matrix x = step_.asDiagonal() * b;
    x += product(spread_, next_->solve_well(product(gather_, b - apply(x))));
    x += step_.asDiagonal() * (b - apply(x));
    return x;
  }

 private:
  /// Errors compound from level to level. So a level that costs little beside the one above takes two steps of
  /// conjugate gradients, which is Notay's K-cycle.
  Matrix solve_well(Matrix b) const {
    Matrix first = solve(b);
    if (!next_ || !twice_) return first;
    const Matrix image = apply(first);
    const VectorD energy = column_dots(first, image);
    const VectorD length = ratio(column_dots(first, b), energy);
    add_columns(b, image, -length);
    Matrix second = solve(b);
    add_columns(second, first, -ratio(column_dots(second, image), energy));
    blend_columns(first, length, second, ratio(column_dots(second, b), column_dots(second, apply(second))));
    return first;
  }

  Matrix apply(const Matrix& x) const { return leak_.asDiagonal() * x - weighted_differences(weights_, x); }

  SparseMatrix weights_;
  Vector leak_;
  Vector step_;
  SparseMatrix gather_;
  SparseMatrix spread_;
  bool twice_ = false;
  std::unique_ptr<Level> next_;
  Eigen::LLT<Eigen::MatrixXd> direct_;
};

Multilevel::Multilevel(const Graph& graph, const Vector& degree, double alpha, std::span<const std::uint8_t> fixed) {
  auto [groups, weights] = graph.coarsened(fixed);
  // Divided by α, the system is the Laplacian with leaks to the nodes in no group and of (1 / α − 1) degree.
  Vector outside(degree.size());
  for (Index node = 0; node < outside.size(); ++node) outside[node] = float(groups.of_node[node] == Aggregates::none);
  const VectorD leak = std::max(1 / alpha - 1, graph.stored() ? 0 : dense_least_leak) * degree.cast<double>() +
                       graph.apply(outside).cast<double>();

  const Vector factor = (degree * float(coarse_weight / alpha)).cwiseSqrt();
  spread_ = spreading_matrix(groups, factor);
  gather_ = groups.members();
  for (Entry& member : gather_.entries) member.value = factor[member.column];
  coarse_ = std::make_unique<Level>(with_leaks(std::move(weights), leak, groups));
}

Multilevel::~Multilevel() = default;

Matrix Multilevel::apply(const Matrix& residual) const {
  const Matrix coarse = coarse_->solve(product(gather_, residual));
  Matrix correction(residual.rows(), residual.cols());
  parallel_for(residual.rows(), 2048, [&](Index first, Index count) {
    multiply(spread_, first, coarse, correction.middleRows(first, count));
    correction.middleRows(first, count) += residual.middleRows(first, count);
  });
  return correction;
}

}  // namespace labelmesh::math

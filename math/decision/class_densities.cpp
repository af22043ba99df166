#include "math/decision/class_densities.hpp"

#include <algorithm>

#include <Eigen/Cholesky>

#include "math/columns.hpp"
#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr float density_power = 0.25F;

/// Beyond this many coordinates, a covariance for each class would cost more than the rest of the run.
constexpr Index most_modelled_rank = 128;

/// A class's means, each weighted by its vote.
struct Scatter {
  float weight = 0;
  Eigen::RowVectorXf centre;
  Matrix products;  ///< the weighted sum of the outer products of the offsets from the centre
};

Scatter scatter_of(const Matrix& means, std::span<const Entry> members) {
  Scatter scatter{0, Eigen::RowVectorXf::Zero(means.cols()), Matrix::Zero(means.cols(), means.cols())};
  if (members.empty()) return scatter;
  for (const Entry& member : members) {
    scatter.weight += member.value;
    scatter.centre += member.value * means.row(member.column);
  }
  scatter.centre /= scatter.weight;
  Matrix offsets(std::ssize(members), means.cols());
  for (Index i = 0; i < offsets.rows(); ++i)
    offsets.row(i) = std::sqrt(members[i].value) * (means.row(members[i].column) - scatter.centre);
  multiply_transposed(offsets, offsets, scatter.products);
  return scatter;
}

/// The logarithm of the density at the listed points, up to a constant that all classes share.
Vector log_density(const Scatter& own, const Matrix& pooled, const Matrix& points, std::span<const RowId> rows) {
  // A class of few means borrows the pooled covariance. Rows scatter about means in every direction, hence the ridge.
  const Index rank = pooled.rows();
  const auto borrowed = float(rank);
  Eigen::MatrixXf covariance = (own.products + borrowed * pooled) / (own.weight + borrowed);
  covariance.diagonal().array() += 0.1F * pooled.trace() / float(rank);
  const Eigen::LLT<Eigen::MatrixXf> factors(covariance);
  Eigen::MatrixXf inverse_root = Eigen::MatrixXf::Identity(rank, rank);
  factors.matrixL().solveInPlace(inverse_root);
  const Packed whitening = Packed::of_transposed(Matrix(inverse_root));
  const float log_scale = inverse_root.diagonal().array().log().sum();

  Vector logs(rows.size());
  Matrix offsets(96, rank);
  Matrix white(offsets.rows(), rank);
  for (Index first = 0; first < logs.size(); first += offsets.rows()) {
    const Index count = std::min(offsets.rows(), logs.size() - first);
    for (Index i = 0; i < count; ++i) offsets.row(i) = points.row(rows[first + i]) - own.centre;
    multiply(offsets.topRows(count), whitening, white.topRows(count));
    logs.segment(first, count) = log_scale - white.topRows(count).rowwise().squaredNorm().array() / 2;
  }
  return logs;
}

}  // namespace

void weigh_by_class_density(const Matrix& means, const SparseMatrix& mean_votes, const Matrix& points, Matrix& votes) {
  const Index classes = votes.cols();
  if (means.cols() > most_modelled_rank) return;
  std::vector<std::vector<Entry>> led(classes);
  for (RowId mean = 0; mean < means.rows(); ++mean)
    if (!mean_votes.row(mean).empty()) {
      const Entry lead = std::ranges::max(mean_votes.row(mean), {}, &Entry::value);
      led[lead.column].push_back({mean, lead.value});
    }
  std::vector<Scatter> scatters(classes);
  parallel_for(classes, 4, [&](Index first, Index count) {
    for (Index c = first; c < first + count; ++c) scatters[c] = scatter_of(means, led[c]);
  });
  Matrix pooled = Matrix::Zero(means.cols(), means.cols());
  float weight = 0;
  for (const Scatter& scatter : scatters) {
    pooled += scatter.products;
    weight += scatter.weight;
  }
  pooled /= weight;
  if (!(pooled.trace() > 1e-20F)) return;

  // Only votes for classes that have a model are weighted, and only against each other.
  std::vector<std::vector<RowId>> voters(classes);
  for (RowId node = 0; node < votes.rows(); ++node) {
    if ((votes.row(node).array() > 0).count() > 1)
      for (Index c = 0; c < classes; ++c)
        if (votes(node, c) > 0 && !led[c].empty()) voters[c].push_back(node);
  }
  std::vector<Vector> logs(classes);
  parallel_for(classes, 2, [&](Index first, Index count) {
    for (Index c = first; c < first + count; ++c)
      if (!voters[c].empty())
        logs[c] = density_power * log_density(scatters[c], pooled, points, voters[c]).cwiseMax(-1e30F);
  });
  const auto for_each_vote = [&](auto&& use) {
    for (Index c = 0; c < classes; ++c)
      for (Index i = 0; i < logs[c].size(); ++i) use(voters[c][i], votes(voters[c][i], c), logs[c][i]);
  };
  Vector highest = Vector::Constant(votes.rows(), -INFINITY);
  Vector before = Vector::Zero(votes.rows());
  Vector after = Vector::Zero(votes.rows());
  for_each_vote([&](RowId node, float, float log) { highest[node] = std::max(highest[node], log); });
  for_each_vote([&](RowId node, float& vote, float log) {
    before[node] += vote;
    after[node] += vote *= std::exp(std::max(log - highest[node], -30.F));
  });
  for_each_vote([&](RowId node, float& vote, float) { vote *= before[node] / after[node]; });
}

}  // namespace labelmesh::math

#include "math/graph/graph.hpp"
#include "math/graph/weights.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

class DenseGraph final : public Graph {
 public:
  explicit DenseGraph(GaussianGraph graph) : graph_(std::move(graph)), source_(graph_) {}

  Matrix apply(const Matrix& x) const override {
    const Matrix transposed = x.transpose();
    Matrix y = Matrix::Zero(size(), x.cols());
    parallel_for(size(), GaussianRows::batch, [&](Index first, Index count) {
      add_dot_products(source_.rows(first, count), transposed, y.middleRows(first, count));
    });
    return y;
  }

  Index size() const override { return graph_.points.rows(); }
  double entries() const override { return double(size()) * double(size()); }
  bool reveals_geometry() const override { return true; }
  const SparseMatrix* stored() const override { return nullptr; }

  std::shared_ptr<Graph> scaled(const Vector& scale) const override {
    return dense_graph({graph_.points, graph_.sigma, graph_.scale.cwiseProduct(scale)});
  }

  std::vector<RowId> components() const override {
    Components sets(size());
    Index apart = size();
    for (Index first = 0; first < size() && apart > 1; first += GaussianRows::batch) {
      const Matrix rows = source_.rows(first, std::min(GaussianRows::batch, size() - first));
      for (Index i = 0; i < rows.rows(); ++i)
        for (Index j = first + i; j < size(); ++j)
          if (rows(i, j) > 0) apart -= sets.join(first + i, j);
    }
    return sets.roots();
  }

  /// The nearest neighbours say which nodes belong together. The weights between the groups are the whole sums.
  CoarseGraph coarsened(std::span<const std::uint8_t> left_out) const override {
    const Candidates near = nearest_rows(graph_.points, graph_.points, 9);
    Aggregates groups =
        coarsen(neighbour_weights(near.rightCols(near.cols() - 1)), left_out, [this](const CoarseGraph& coarse) {
          return coarse.groups.count > size() / 12;
        }).groups;
    const SparseMatrix members = groups.members();
    Matrix sums(groups.count, groups.count);
    parallel_for(groups.count, 1, [&](Index group, Index) {
      sums.row(group) = product(members, summed_rows(members.row(group))).transpose();
    });
    SparseMatrix weights;
    sums.diagonal().setZero();
    for (Index i = 0; i < sums.rows(); ++i) weights.add_row((sums.col(i) + sums.row(i).transpose()) / 2);
    return {std::move(groups), std::move(weights)};
  }

  ShareMaker encode(const std::vector<Band>& bands) const override {
    return {row_range(0, size()), {[this, bands] { return Recipe{graph_, bands}; }}};
  }

 private:
  Vector summed_rows(std::span<const Entry> members) const {
    Vector sum = Vector::Zero(size());
    std::vector<RowId> batch;
    for (const Entry& member : members) {
      batch.push_back(member.column);
      if (std::ssize(batch) < GaussianRows::batch && &member != &members.back()) continue;
      const Matrix rows = source_.rows(std::exchange(batch, {}));
      for (const auto row : rows.rowwise()) sum += row.transpose();
    }
    return sum;
  }

  GaussianGraph graph_;
  GaussianRows source_;
};

}  // namespace

std::shared_ptr<Graph> dense_graph(GaussianGraph weights) { return std::make_shared<DenseGraph>(std::move(weights)); }

}  // namespace labelmesh::math

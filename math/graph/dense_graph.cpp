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

  ShareMaker encode(const std::vector<Band>& bands) const override {
    return {row_range(0, size()), {[this, bands] { return Recipe{graph_, bands}; }}};
  }

 private:
  GaussianGraph graph_;
  GaussianRows source_;
};

}  // namespace

std::shared_ptr<Graph> dense_graph(GaussianGraph weights) { return std::make_shared<DenseGraph>(std::move(weights)); }

}  // namespace labelmesh::math

#include "io/model/known_fractions.hpp"

namespace labelmesh::io {
namespace {

/// If so many of the training rows had none of a column's categories, the model has learnt what having none means.
constexpr float common_blank_share = 0.05F;

}  // namespace

Vector known_fractions(const MatrixView& rows, const Vector& reliance, const Schema& schema,
                       const math::Scaling& scaling) {
  Vector fractions = Vector::Ones(rows.rows());
  for (Index m = 0; m < rows.rows(); ++m) {
    const auto row = rows.row(m).transpose();
    float present = row.array().isNaN().select(0, reliance).sum();
    float lacking = row.array().isNaN().select(reliance, 0).sum();
    Index first = 0;
    for (const SchemaColumn& column : schema.columns) {
      const Index count = std::ssize(column.categories);
      if (count > 0 && row.segment(first, count).isZero(0)) {
        const float weight = reliance.segment(first, count).sum();
        present -= weight;
        if (1 - scaling.centre.segment(first, count).sum() < common_blank_share) lacking += weight;
      }
      first += column.width();
    }
    if (lacking > 0) fractions[m] = std::max(present, 0.0F) / (std::max(present, 0.0F) + lacking);
  }
  return fractions;
}

}  // namespace labelmesh::io

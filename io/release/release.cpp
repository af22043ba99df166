#include "io/release/release.hpp"

namespace labelmesh::io {

MatrixD scaling_totals(const Release& release, const MatrixView& means, const Schema& schema,
                       const config::Data& options) {
  const math::ScalingOptions scaling = scaling_options(schema, options);
  MatrixD totals = math::column_totals(means, scaling);
  if (!release.of_rows && !scaling.cosine) math::widen_totals(totals, release.deviations(schema), scaling);
  return totals;
}

}  // namespace labelmesh::io

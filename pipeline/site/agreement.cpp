#include "pipeline/site/agreement.hpp"

#include "io/archive.hpp"
#include "io/release/comparison.hpp"
#include "math/completion/anchors.hpp"
#include "math/completion/references.hpp"
#include "math/kernels/product.hpp"
#include "math/planning/rank_curve.hpp"

namespace labelmesh::pipeline {

void Agreement::settle_columns(std::span<const io::Survey> surveys, std::span<const io::Profile> profiles,
                               const config::Cluster& cluster) {
  schema = io::agree_on_data(surveys, profiles, cluster.data);
  sites = std::ssize(surveys);
  Index rows = 0;
  for (const io::Survey& survey : surveys) rows += survey.rows;
  sample_share = math::sample_share(rows, schema.features);
  step = Step::scaling;
}

void Agreement::settle_references(const Matrix& distances, const config::Cluster& cluster) {
  // A stated σ is in the distances' own unit.
  if (!cluster.graph.sigma) unit = distances.maxCoeff();
  const math::ReferenceFrame frame = math::reference_frame((distances / unit).cwiseAbs2(), cluster.completion.rank);
  math::Random secret = io::random_from(io::pack(distances));
  scaling.centre = frame.centre;
  basis = math::rotated(frame.axes, secret);
  step = Step::complete;
}

void Agreement::settle(const MatrixD& total, std::span<const LabelledMeans> labelled, const config::Cluster& cluster) {
  if (step == Step::scaling)
    settle_scaling(total, labelled, cluster);
  else if (--passes_left > 0)
    basis = math::orthonormal(total.cast<float>());
  else
    settle_axes(total.cast<float>(), cluster);
}

Matrix Agreement::next_basis(const config::Cluster& cluster) const {
  if (basis.size() > 0) return basis;
  const Index rank = cluster.completion.rank.value_or(math::usual_rank);
  return math::first_basis(schema.features, for_curve ? std::max(rank, 4 * math::usual_rank) : rank, cluster.job.seed);
}

float Agreement::own_unit() const {
  return scaling.standardised ? std::sqrt(float(schema.features)) : 1 / scaling.factor.maxCoeff();
}

void Agreement::settle_scaling(const MatrixD& totals, std::span<const LabelledMeans> labelled,
                               const config::Cluster& cluster) {
  scaling = math::choose_scaling(totals, io::scaling_options(schema, cluster.data));
  if (!labelled.empty()) column_weights = weigh_columns(labelled, scaling);
  if (cluster.completion.exact) {
    basis = column_weights.asDiagonal();
    if (cluster.graph.sigma) scaling.factor *= own_unit();
    step = Step::complete;
    return;
  }
  basis.resize(0, 0);
  // Means carry less noise than rows, so their axes stand out sooner.
  passes_left = std::min(math::passes_needed(next_basis(cluster)), cluster.privacy.min_group > 1 ? 2 : 3);
  step = Step::axes;
}

void Agreement::settle_axes(const Matrix& product, const config::Cluster& cluster) {
  const math::Axes axes = math::principal_axes(product);
  // One pass over the identity has given the covariance itself.
  if (!schema.columns.empty() && product.rows() == product.cols() &&
      cluster.completion.method == config::CompletionMethod::anchors) {
    const Vector unweighting =
        column_weights.size() > 0 ? Vector(column_weights.cwiseInverse()) : Vector::Ones(product.rows());
    scaling.precision = math::precision_of(unweighting.asDiagonal() * product * unweighting.asDiagonal());
  }
  chosen_rank = math::choose_rank(schema.features, axes.variances);
  step = Step::complete;
  basis = axes.directions;
  if (for_curve) return;
  const Index rank = std::min(axes.directions.cols(), cluster.completion.rank.value_or(chosen_rank));
  // The rotation is drawn from totals that only the site key opens. So the server cannot know it, and yet the same
  // rows give the same labels to the last bit, whatever the key.
  math::Random secret = io::random_from(io::pack(product));
  basis = math::rotated(axes.directions.leftCols(rank), secret);
  if (is_wide()) {
    const auto principal = axes.directions.leftCols(std::min(rank, math::usual_rank));
    to_principal.resize(rank, principal.cols());
    math::multiply_transposed(basis, principal, to_principal);
    if (cluster.graph.sigma) to_principal /= own_unit();
  }
  if (column_weights.size() > 0) basis = column_weights.asDiagonal() * basis;
  // A stated σ is in the data's own units.
  if (cluster.graph.sigma) basis *= own_unit();
}

}  // namespace labelmesh::pipeline

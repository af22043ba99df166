#include "tools/report/row_digest.hpp"

#include "math/columns.hpp"
#include "math/random.hpp"
#include "pipeline/job.hpp"

namespace labelmesh::tools {
namespace {

std::int32_t bin_of(double value, double low, double high) {
  const double way = high > low && std::isfinite(value) ? (value - low) / (high - low) : 0;
  return std::int32_t(std::clamp(way * RowDigest::bins, 0.0, RowDigest::bins - 1.0));
}

/// The two directions along which the groups' centres lie farthest apart. A little of the rows' own spread is mixed
/// in, which settles the second direction when there are only two groups.
std::array<Vector, 2> telling_axes(const Matrix& centred, const std::vector<RowDigest::Dot>& dots,
                                   math::Random& random) {
  const Index groups = 2 + std::ranges::max(dots, {}, &RowDigest::Dot::group).group;
  const Index spread = std::min<Index>(centred.rows(), 256);
  Matrix stack = Matrix::Zero(groups + spread, centred.cols());
  Vector sizes = Vector::Zero(groups);
  for (Index row = 0; row < centred.rows(); ++row) {
    stack.row(dots[row].group + 1) += centred.row(row);
    ++sizes[dots[row].group + 1];
  }
  // stackᵀ stack is the covariance between the groups, plus 5% of that of the rows.
  for (Index group = 0; group < groups; ++group)
    stack.row(group) /= std::sqrt(std::max(sizes[group], 1.0F) * float(centred.rows()));
  stack.bottomRows(spread) = centred.topRows(spread) * std::sqrt(0.05F / float(spread));
  stack /= std::max(stack.cwiseAbs().maxCoeff(), std::numeric_limits<float>::min());

  std::array<Vector, 2> axes{Vector::Zero(centred.cols()), Vector::Zero(centred.cols())};
  for (Vector& axis : axes) {
    Vector next = math::gaussian(centred.cols(), 1, random);
    for (int step = 0; step < 20; ++step) {
      const Vector along = stack * next;
      next = stack.transpose() * along;
      next -= axes[0] * axes[0].dot(next);
      next.normalize();
    }
    axis = next;
  }
  return axes;
}

}  // namespace

RowDigest digest_rows(const pipeline::Outcome& outcome) {
  const pipeline::Labelling& labelling = outcome.labelling;
  const std::vector<RowId>& node_of_row = outcome.neighbourhood->node_of_row;
  const bool regression = !labelling.values.empty();
  RowDigest digest;
  if (regression) {
    digest.lowest = INFINITY;
    digest.highest = -INFINITY;
    for (std::size_t node = 0; node < labelling.values.size(); ++node) {
      if (!labelling.reached[node]) continue;
      digest.lowest = std::min(digest.lowest, labelling.values[node]);
      digest.highest = std::max(digest.highest, labelling.values[node]);
    }
  }
  const auto group_of = [&](RowId node) {
    if (!regression) return labelling.decision.classes[node];
    return labelling.reached[node] ? bin_of(labelling.values[node], digest.lowest, digest.highest) : -1;
  };

  const RowId* node = node_of_row.data();
  digest.of_groups = outcome.is_grouped();
  for (std::size_t place = 0; regression && place < outcome.sites.size(); ++place) {
    const io::SiteLabels& site = outcome.completion->labels[place];
    const std::vector<RowId>& members = outcome.sites[place].sizes;
    auto given = site.rows.begin();
    for (Index row = 0; row < site.site_rows; ++row, ++node) {
      std::int64_t open = row < std::ssize(members) ? members[row] : 1;
      for (; given != site.rows.end() && *given == row; ++given) --open;
      if (const auto bin = group_of(*node); bin >= 0 && open > 0) digest.values.at(bin) += open;
    }
  }

  math::Random random(1);
  std::vector<RowId> rows = math::sample(std::ssize(node_of_row), RowDigest::max_dots, random);
  std::ranges::shuffle(rows, random);
  for (const RowId row : rows) digest.dots.push_back({.group = group_of(node_of_row[row])});
  Matrix centred = math::gather_rows(outcome.completion->points, rows);
  Vector mean = Vector::Zero(centred.cols());
  for (Index row = 0; row < centred.rows(); ++row) mean += centred.row(row) / float(centred.rows());
  centred.rowwise() -= mean.transpose();
  const auto axes = centred.cols() > 0 ? telling_axes(centred, digest.dots, random) : std::array<Vector, 2>();
  for (Index row = 0; row < centred.rows(); ++row) {
    digest.dots[row].x = centred.row(row).dot(axes[0]);
    digest.dots[row].y = centred.cols() > 1 ? centred.row(row).dot(axes[1]) : 0;
  }
  // The shuffle could be undone by anyone who knows the seed; an order by place cannot.
  std::ranges::sort(digest.dots, {}, &RowDigest::Dot::x);
  return digest;
}

}  // namespace labelmesh::tools

#include "pipeline/screening.hpp"

#include "math/columns.hpp"
#include "math/decision/held_out_totals.hpp"
#include "math/learners/learner.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr float fewest_labels = 12;
constexpr float fewest_labels_a_class = 3;

/// On wide data such as images, the unlabelled rows often tell the graph far more than the labels tell any learner.
/// The server can see that by itself, as a linear model does not mind the frame of the coordinates.
bool graph_suffices(const Outcome& outcome) {
  // Among many rows the learners cost more time, and the graph does better than its held-out labels show. There the
  // linear model must win clearly, and elsewhere it need only come near.
  const Index rows = outcome.completion->points.rows() * (outcome.is_grouped() ? 6 : 1);
  const double share_of_errors = rows >= 20'000 ? 1.2 : 0.75;
  const math::Given& given = outcome.labelling.given;
  const Matrix& held_out = outcome.labelling.decision.held_out;
  math::Random random(1);
  std::vector<RowId> labels = math::sample(given.values.rows(), 1000, random);
  if (std::ssize(labels) < math::fewest_blocks) return true;
  std::ranges::shuffle(labels, random);
  std::vector<RowId> groups(labels.size());
  std::ranges::transform(labels, groups.begin(),
                         [&](RowId label) { return outcome.neighbourhood->row_of_node[given.nodes[label]]; });
  const math::LabelledSet examples{math::gather_rows(outcome.completion->points, groups),
                                   math::gather_rows(given.values, labels), Vector::Ones(std::ssize(labels)),
                                   std::vector<std::uint8_t>(labels.size()), math::row_range(0, std::ssize(labels))};
  const Matrix linear = math::fit(math::Linear(), examples).held_out;
  const auto error = [&](const auto& predicted, Index i) {
    Index chosen = 0;
    const float value = predicted.maxCoeff(&chosen);
    return examples.is_regression() ? std::pow(value - examples.targets(i, 0), 2.F) : 1 - examples.targets(i, chosen);
  };
  double of_graph = 0;
  double of_linear = 0;
  for (Index i = 0; i < examples.count(); ++i) {
    if (std::isnan(held_out(labels[i], 0))) continue;
    of_graph += error(held_out.row(labels[i]), i);
    of_linear += error(linear.row(i), i);
  }
  return of_graph <= share_of_errors * of_linear;
}

}  // namespace

bool learners_could_help(const config::Cluster& cluster, const Outcome& outcome) {
  const Index classes = std::ssize(outcome.classes.names);
  const float labels = outcome.labelling.given.labels();
  if (!cluster.learns_from_columns() || classes == 1 || classes > math::HeldOutTotals::most_classes ||
      labels < std::max(fewest_labels, fewest_labels_a_class * float(classes)))
    return false;
  return !outcome.agreement->wide || (!cluster.completion.exact && !graph_suffices(outcome));
}

}  // namespace labelmesh::pipeline

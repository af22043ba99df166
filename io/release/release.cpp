#include "io/release/release.hpp"

#include <numeric>

namespace labelmesh::io {

Profile Release::profile() const {
  Profile made{.subjects = of_rows ? groups() : std::reduce(sizes.begin(), sizes.end(), std::int64_t{0}),
               .fully_labelled = fully_labelled,
               .accepted = accepted};
  describe_columns(made);
  if (labels.values.empty())
    for (const auto& [name, count] : count_spellings({&labels, 1})) {
      made.classes.push_back(name);
      made.class_counts.push_back(count);
    }
  return made;
}

MatrixD scaling_totals(const Release& release, const MatrixView& means, const Schema& schema,
                       const config::Data& options) {
  const math::ScalingOptions scaling = scaling_options(schema, options);
  MatrixD totals = math::column_totals(means, scaling);
  if (!release.of_rows && !scaling.cosine) math::widen_totals(totals, release.deviations(schema), scaling);
  return totals;
}

}  // namespace labelmesh::io

#include "io/data/schema.hpp"

#include "io/data/text.hpp"

namespace labelmesh::io {

Schema agree_on_columns(std::span<const Survey> surveys, const config::Data&) {
  for (const auto& survey : surveys)
    if (survey.columns != surveys[0].columns)
      throw InputError("site {} has {} columns, but site {} has {}; give all sites the same features",
                       quote(survey.site), survey.columns, quote(surveys[0].site), surveys[0].columns);
  return {.features = surveys[0].columns};
}

math::ScalingOptions scaling_options(const Schema&, const config::Data& options) {
  return {.rule = static_cast<math::ScalingOptions::Rule>(options.scale),
          .cosine = options.metric == config::Metric::cosine};
}

}  // namespace labelmesh::io

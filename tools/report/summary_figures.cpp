#include "tools/report/summary_figures.hpp"

#include <fmt/format.h>

#include "tools/report/html.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

std::int64_t sum_over_sites(const io::Json& summary, const char* key) {
  std::int64_t sum = 0;
  for (const auto& site : summary.at("sites")) sum += site.value(key, std::int64_t{0});
  return sum;
}

std::string about(const io::Json& summary) { return summary.value("counts_rounded", false) ? "about " : ""; }

std::string describe_merit(const io::Json& merit, bool is_accuracy) {
  const double value = merit.is_number() ? merit.get<double>() : NAN;
  return is_accuracy ? html::percent(value) : fmt::format("{:.3g}", value);
}

EstimateText describe_estimate(const io::Json& estimate) {
  const bool is_accuracy = estimate.contains("accuracy");
  const auto shown = [&](const char* key) { return describe_merit(estimate[key], is_accuracy); };
  return {is_accuracy, shown(is_accuracy ? "accuracy" : "rms_error"), shown("low") + " to " + shown("high"),
          counted(estimate["held_out"], "held-out label")};
}

}  // namespace labelmesh::tools

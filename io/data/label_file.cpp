#include "io/data/label_file.hpp"

#include <algorithm>

#include "io/data/csv_writer.hpp"
#include "io/data/probability_file.hpp"
#include "io/files.hpp"

namespace labelmesh::io {

std::string found_label(const SiteResult& result, Index row) {
  if (result.classes[row] < 0) return "";
  return result.values.empty() ? result.class_names.at(result.classes[row]) : fmt::format("{:.9g}", result.values[row]);
}

void append_answer(std::string& line, const SiteResult& result, Index row) {
  append_csv_cell(line, found_label(result, row));
  line += ',';
  append_probability(line, result.confidence[row]);
}

void append_interval(std::string& line, const SiteResult& result, Index row) {
  if (result.values.empty()) return;
  if (result.classes[row] < 0)
    line += ",,";
  else
    fmt::format_to(std::back_inserter(line), ",{:.9g},{:.9g}", result.values[row] - result.margins[row],
                   result.values[row] + result.margins[row]);
}

void write_site_result(const std::filesystem::path& folder, const SiteData& data, const SiteResult& result) {
  const bool regression = !result.values.empty();
  std::string labels = regression ? "id,label,confidence,source,low,high\n" : "id,label,confidence,source\n";
  labels.reserve(32 * data.rows());
  for (Index row = 0; row < data.rows(); ++row) {
    append_csv_cell(labels, data.id(row));
    labels += ',';
    if (const auto* given = data.labels().of_row(row)) {
      append_csv_cell(labels, *given);
      append_probability(labels += ',', result.confidence[row]);
      labels += ",given";
    } else {
      append_answer(labels, result, row);
      labels += result.classes[row] < 0 ? ",unreached" : ",propagated";
    }
    append_interval(labels, result, row);
    labels += '\n';
  }

  std::string review = "id,reason,rank,label,suggested,confidence\n";
  for (const auto& item : result.review) {
    const auto* given = data.labels().of_row(item.row);
    const bool suspect = item.suggested >= 0;
    std::string confidence;
    append_probability(confidence, item.confidence);
    append_csv_row(review, {data.id(item.row), config::name_of(item.reason(), reason_names), std::to_string(item.rank),
                            given ? *given : found_label(result, item.row),
                            suspect ? result.class_names.at(item.suggested) : "", confidence});
  }
  write_file(folder / "review.csv", review);
  if (regression)
    remove(folder / probability_file_name);
  else
    write_file(folder / probability_file_name, probabilities_as_csv(data, result));
  write_file(folder / "labels.csv", labels, Access::durable);
  write_file(folder / source_file_name, std::to_string(data.fingerprint()));
}

}  // namespace labelmesh::io

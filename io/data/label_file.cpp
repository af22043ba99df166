#include "io/data/label_file.hpp"

#include <algorithm>

#include "io/data/csv_writer.hpp"
#include "io/files.hpp"

namespace labelmesh::io {
namespace {

/// With four decimals. Formatting a float in general would take most of the time to write the file.
std::string confidence_text(float confidence) {
  if (!(confidence > 0)) return "0.0000";
  std::string text = std::to_string(static_cast<int>(std::min(confidence, 1.F) * 1e4F + 100'000.5F));
  text[0] = text[1];
  text[1] = '.';
  return text;
}

/// The row's label as typed, if it has one.
const std::string* given_label(const SiteLabels& labels, RowId row) {
  const auto found = std::ranges::lower_bound(labels.rows, row);
  if (found == labels.rows.end() || *found != row) return nullptr;
  return &labels.texts[labels.spellings[found - labels.rows.begin()]];
}

std::string found_label(const SiteResult& result, Index row) {
  if (result.classes[row] < 0) return "";
  return result.values.empty() ? result.class_names.at(result.classes[row]) : fmt::format("{:.9g}", result.values[row]);
}

}  // namespace

void write_site_result(const std::filesystem::path& folder, const SiteData& data, const SiteResult& result) {
  std::string labels = "id,label,confidence,source\n";
  labels.reserve(32 * data.rows());
  for (Index row = 0; row < data.rows(); ++row) {
    const auto* given = given_label(data.labels(), row);
    append_csv_cell(labels, data.id(row));
    labels += ',';
    append_csv_cell(labels, given ? *given : found_label(result, row));
    labels += ',';
    labels += confidence_text(result.confidence[row]);
    if (given)
      labels += ",given\n";
    else
      labels += result.classes[row] < 0 ? ",unreached\n" : ",propagated\n";
  }

  std::string review = "id,reason,rank,label,suggested,confidence\n";
  for (const auto& item : result.review) {
    const auto* given = given_label(data.labels(), item.row);
    const bool suspect = item.suggested >= 0;
    append_csv_row(review, {data.id(item.row), suspect ? "check label" : "label next", std::to_string(item.rank),
                            given ? *given : found_label(result, item.row),
                            suspect ? result.class_names.at(item.suggested) : "", confidence_text(item.confidence)});
  }
  write_file(folder / "review.csv", review);
  write_file(folder / "labels.csv", labels, Access::durable);
  write_file(folder / source_file_name, std::to_string(data.fingerprint()));
}

}  // namespace labelmesh::io

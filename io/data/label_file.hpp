#pragma once

#include "io/answers/answers.hpp"
#include "io/data/site_data.hpp"

namespace labelmesh::io {

/// A row that its site should look at.
struct ReviewItem {
  RowId row;
  std::int32_t suggested;  ///< for a given label that looks wrong, the likelier class; -1 for a row worth labelling
  std::uint32_t rank;      ///< from 1, among the items of its kind at all sites
  float confidence;
  bool at_random = false;  ///< it is to be labelled for the estimate's sake, and its rank is among the site's own

  Reason reason() const {
    return suggested >= 0 ? Reason::check_label : at_random ? Reason::spot_check : Reason::label_next;
  }
};

/// What a run found for the rows of one site, in their order.
struct SiteResult {
  std::vector<std::string> class_names;
  std::vector<std::int32_t> classes;  ///< -1 where unreached; for regression, 0 where reached
  std::vector<double> values;         ///< regression only
  std::vector<float> confidence;
  std::vector<ReviewItem> review;
  std::vector<double> margins;  ///< regression: half the width of each value's interval
  Matrix probabilities;         ///< of each class
};

/// Empty if the row is unreached.
std::string found_label(const SiteResult& result, Index row);

/// The cells `label,confidence` of a row that has no given label.
void append_answer(std::string& line, const SiteResult& result, Index row);

/// For regression, the cells `,low,high`.
void append_interval(std::string& line, const SiteResult& result, Index row);

/// Beside labels.csv: the fingerprint of the data that it was made from, which training checks.
inline constexpr std::string_view source_file_name = ".labels.source";

/// Writes labels.csv, probabilities.csv and review.csv into `folder`. A given label stays as typed.
void write_site_result(const std::filesystem::path& folder, const SiteData& data, const SiteResult& result);

}  // namespace labelmesh::io

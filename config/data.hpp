#pragma once

#include "config/section.hpp"

namespace labelmesh::config {

enum class Scale { automatic, standard, none };
inline const Names scale_names{"auto", "standard", "none"};
enum class Metric { euclidean, cosine };
inline const Names metric_names{"euclidean", "cosine"};
enum class DecimalMark { automatic, point, comma };
inline const Names decimal_mark_names{"auto", ".", ","};

/// [data]: how the sites read their files.
struct Data {
  std::string label_column = "label";
  std::string id_column;  ///< if empty: a column named id, else the row number
  std::vector<std::string> ignore_columns;
  std::vector<std::string> unlabelled{"", "?", "NA", "N/A", "#N/A", "NaN", "null"};
  Scale scale = Scale::automatic;
  Metric metric = Metric::euclidean;
  std::vector<std::string> number_columns;    ///< features, even if they look like ids
  std::vector<std::string> category_columns;  ///< categories, even if they look like numbers or ids
  DecimalMark decimal_mark = DecimalMark::automatic;
  std::string encoding = "UTF-8";  ///< of tables without a byte-order mark
  std::string subject_column;      ///< rows with one value here are one person or device

  std::string id_name() const { return id_column.empty() ? "id" : id_column; }
};

void read(Section& section, Data& data);

}  // namespace labelmesh::config

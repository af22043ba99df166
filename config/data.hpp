#pragma once

#include "config/section.hpp"

namespace labelmesh::config {

enum class Scale { automatic, standard, none };
enum class Metric { euclidean, cosine };

/// [data]: how the sites read their files.
struct Data {
  std::string label_column = "label";
  std::string id_column;  ///< if empty: a column named id, else the row number
  std::vector<std::string> ignore_columns;
  std::vector<std::string> unlabelled{"", "?"};
  Scale scale = Scale::automatic;
  Metric metric = Metric::euclidean;
};

void read(Section& section, Data& data);

}  // namespace labelmesh::config

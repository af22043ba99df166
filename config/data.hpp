#pragma once

#include "config/section.hpp"

namespace labelmesh::config {

enum class Scale { automatic, standard, none };
inline const Names scale_names{"auto", "standard", "none"};
enum class Metric { euclidean, cosine };
inline const Names metric_names{"euclidean", "cosine"};
enum class DecimalMark { automatic, point, comma };
inline const Names decimal_mark_names{"auto", ".", ","};

enum class TimeUse { elapsed, day, week, year };
inline const Names time_use_names{"elapsed", "day", "week", "year"};

struct TimeColumn {
  std::string column;
  TimeUse use = TimeUse::elapsed;
};

/// From a site's own text to the common one.
using Renaming = std::vector<std::pair<std::string, std::string>>;

/// A cell x stands for factor × x + offset.
struct Unit {
  std::string column;
  double factor = 1;
  double offset = 0;
};

struct Recoding {
  std::string column;
  Renaming values;  ///< to a number, to a text, or to "" for a missing cell
};

/// How one site's export differs from the others'. All but `rename` take the common names of columns.
struct Mapping {
  Renaming rename;
  std::vector<Recoding> values;
  std::vector<Unit> units;
  Renaming classes;
  std::vector<std::string> accept;  ///< the columns in which it truly differs

  bool changes_columns() const { return !rename.empty() || !values.empty() || !units.empty(); }
};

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
  std::string encoding = "UTF-8";          ///< of tables without a byte-order mark
  std::string subject_column;              ///< rows with one value here are one person or device
  std::vector<std::string> missing_codes;  ///< numbers that stand for a missing cell, in any column
  std::vector<std::string> real_values;    ///< numbers that never do
  std::vector<TimeColumn> time_columns;    ///< the dates and times that are to be features
  Mapping mapping;                         ///< of the site that reads with these settings
  bool as_typed = false;                   ///< no key sets it: distances are read with nothing mended or taken off

  std::string id_name() const { return id_column.empty() ? "id" : id_column; }
};

void read(Section& section, Data& data);

/// From a [[client]] table.
void read(Section& section, Mapping& mapping);

}  // namespace labelmesh::config

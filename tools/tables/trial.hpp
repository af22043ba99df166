#pragma once

#include "config/cluster.hpp"
#include "math/types.hpp"

/// Trials: a labelled set is cut into sites, most labels are hidden, and the truth is kept to score the run.
namespace labelmesh::tools {

enum class Split {
  even,          ///< rows go to sites at random
  by_class,      ///< rows are sorted by class and cut into equal parts
  one_labelled,  ///< as even, but the first site has all the labels
};

struct TrialOptions {
  Index sites = 5;
  Split split = Split::even;
  std::string site_column;  ///< if stated, a table's rows go to one site for each value of this column
  Index labels = 10;        ///< kept for each class; for regression, in all
  std::uint64_t seed = 1;
  config::Data data;
  config::Task task = config::Task::classification;
  bool overwrite = false;                 ///< whether the folder may hold files already
  std::string extra_tables;               ///< TOML for the cluster file, such as "[coding]\nk = 3\n"
  std::vector<std::string> client_lines;  ///< TOML for the first clients' tables, such as "delay = \"50ms\"\n"
};

/// Where each row went. A site's rows keep their order.
struct Trial {
  std::filesystem::path cluster_file;
  std::vector<std::string> site_names;
  std::vector<std::vector<RowId>> site_rows;
  std::vector<std::uint8_t> labelled;  ///< whether each row kept its label
};

/// Writes the sites' files, cluster.toml and truth/NAME.csv into `folder`. `data` is a table or an array; `labels` is
/// empty if a table has its own.
Trial write_trial(const std::filesystem::path& folder, const std::filesystem::path& data,
                  const std::filesystem::path& labels, const TrialOptions& options);

/// Rows in memory, one after the other. Give either `bytes` or `floats`.
struct LabelledRows {
  std::span<const std::uint8_t> bytes;
  std::span<const float> floats;
  std::vector<std::int32_t> classes;     ///< of each row, from 0
  std::vector<std::string> class_names;  ///< the classes' numbers if empty
};

Trial write_trial(const std::filesystem::path& folder, const LabelledRows& rows, const TrialOptions& options);

}  // namespace labelmesh::tools

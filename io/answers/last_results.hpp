#pragma once

#include "io/data/label_file.hpp"

namespace labelmesh::io {

/// What a site remembers of its last run, for the review page and to count what the next run changes.
struct LastResults {
  struct Change {
    RowId row = 0;
    std::string from;  ///< empty if it was unreached
  };

  static constexpr std::string_view file_name = ".results";
  static constexpr std::size_t changes_kept = 20;

  std::uint64_t rows_fingerprint = 0;
  std::uint64_t labels_fingerprint = 0;
  std::vector<std::uint64_t> row_keys;
  SiteResult rows;              ///< without the probabilities
  std::int64_t changed = -1;    ///< rows without a given label whose answer is another than in the run before, if any
  std::vector<Change> changes;  ///< the surest of those

  /// Nothing if there are none, or if they are damaged.
  static std::optional<LastResults> load(const std::filesystem::path& folder);
  void save(const std::filesystem::path& folder) const;

  /// Sets `changed` and `changes`. A value has changed if it has moved by more than half of its margin.
  void compare_with(const LastResults& earlier, const SiteLabels& given);
};

/// Changes when a row's label does.
std::uint64_t fingerprint_of(const SiteLabels& labels);

/// In the server's output folder and in each site's: a line for each run that has succeeded.
inline constexpr std::string_view history_file_name = "history.jsonl";

}  // namespace labelmesh::io

#pragma once

#include <filesystem>

#include "config/cluster.hpp"
#include "io/answers/row_marks.hpp"
#include "io/data/labels.hpp"

/// What people have said of rows on the review page. It has a file of its own, and the source is never written.
namespace labelmesh::io {

/// Why a row was shown.
enum class Reason : std::uint8_t { label_next, spot_check, check_label };
inline const config::Names reason_names{"label next", "spot check", "check label"};

struct Answer {
  RowMark row;
  std::string label;   ///< empty if the row was skipped
  std::string source;  ///< the label that the source gave it then, if any
  Reason reason = Reason::spot_check;
};

/// Those that have not been undone, in their order. Throws an InputError if the file is damaged.
std::vector<Answer> read_answers(const std::filesystem::path& file);

/// Each of these returns when the change is on the disk.
void append_answer(const std::filesystem::path& file, const Answer& answer);
void undo_last_answer(const std::filesystem::path& file);

/// The answers at today's rows.
struct PlacedAnswers {
  PlacedAnswers() = default;

  /// A row's latest answer counts, unless its label in the `source` has been changed to another since.
  PlacedAnswers(std::vector<Answer> answers, const RowMarks& rows, const SiteLabels& source);

  /// The source's labels with these in their place. Throws an InputError, which names `file`, if one does not fit.
  SiteLabels laid_over(const SiteLabels& source, const config::Data& options, config::Task task,
                       const std::filesystem::path& file) const;

  std::map<RowId, Answer> of_row;
  Index homeless = 0;  ///< labels whose rows are not found
};

}  // namespace labelmesh::io

#pragma once

#include "io/answers/last_results.hpp"
#include "io/file_stamp.hpp"
#include "io/stewardship/update_signal.hpp"
#include "tools/review/row_display.hpp"

namespace labelmesh::tools {

/// What the review page knows and decides: which row comes next, and what an answer does. It follows the site's files.
class ReviewDesk {
 public:
  struct Question {
    std::string ticket;        ///< an answer must name it, so that it cannot land on a row that nobody has seen
    std::optional<RowId> row;  ///< none if all have an answer
    io::Reason reason = io::Reason::spot_check;
    std::string suggested;
    float probability = 0;
  };

  /// Refers to its arguments. Throws an InputError if the site's files cannot be read.
  ReviewDesk(const config::Cluster& cluster, const config::Client& site);

  /// Reads what has changed. Call it before each use; after it has thrown, call nothing else.
  void refresh();

  const Question& question() const { return question_; }

  /// Each of these returns a line for the person, once the change is on the disk, or throws an InputError.
  std::string label(const std::string& ticket, const std::string& typed);
  std::string skip(const std::string& ticket);
  std::string undo(const std::string& ticket);

  const config::Client& site() const { return site_; }
  const std::filesystem::path& folder() const { return folder_; }
  const io::SiteData& data() const { return *data_; }
  const RowDisplay& display() const { return *display_; }
  bool is_regression() const { return cluster_.job.task == config::Task::regression; }

  /// Those of the last run and of this site. New ones come last, so that none changes its key under the typist.
  const std::vector<std::string>& classes() const { return classes_; }

  /// Of the last run, if that was on today's rows.
  const io::LastResults* results() const;
  bool results_are_current() const;
  Index answer_count() const;
  bool can_undo() const { return !answers_.empty(); }

  const io::UpdateSignal update_signal;

 private:
  void pose(std::optional<RowId> row, io::Reason reason);
  void pose_next();
  void add_new_classes();
  std::optional<RowId> draw_open_row() const;
  RowId asked_row(const std::string& ticket) const;
  void record(RowId row, const std::string& label);
  std::string settled_spelling(const std::string& typed) const;

  const config::Cluster& cluster_;
  const config::Client& site_;
  std::filesystem::path folder_;
  std::vector<io::FileStamp> source_files_;
  std::optional<io::FileStamp> answers_file_;
  std::optional<io::FileStamp> results_file_;
  std::unique_ptr<io::SiteData> data_;
  std::unique_ptr<RowDisplay> display_;
  std::vector<io::Answer> answers_;
  std::optional<io::LastResults> results_;
  std::vector<std::string> classes_;
  Question question_;
};

}  // namespace labelmesh::tools

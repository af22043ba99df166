#include "tools/review/desk.hpp"

#include "io/data/label_collector.hpp"
#include "io/data/limits.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"
#include "io/trust/site_key.hpp"

namespace labelmesh::tools {
namespace {

/// Of so many answers, one is a spot check and at most one checks a given label.
constexpr Index answers_in_cycle = 5;

}  // namespace

ReviewDesk::ReviewDesk(const config::Cluster& cluster, const config::Client& site)
    : update_signal(cluster.job.output / site.name),
      cluster_(cluster),
      site_(site),
      folder_(cluster.job.output / site.name) {
  refresh();
}

void ReviewDesk::refresh() try {
  const auto file = cluster_.answers_file(site_);
  const bool new_rows = !data_ || std::ranges::any_of(source_files_, &io::FileStamp::may_have_changed);
  const bool new_answers = new_rows || answers_file_->may_have_changed();
  if (new_answers) answers_file_.emplace(file);
  if (new_rows) {
    source_files_ = {io::FileStamp(site_.data), io::FileStamp(site_.labels)};
    auto data = std::make_unique<io::SiteData>(site_, cluster_);
    if (!data_ || data->rows_fingerprint() != data_->rows_fingerprint()) question_ = {};
    display_ = std::make_unique<RowDisplay>(*data);
    data_ = std::move(data);
  } else if (new_answers) {
    data_->read_labels_again(site_, cluster_);
  }
  if (new_answers) answers_ = io::read_answers(file);
  if (!results_file_ || results_file_->may_have_changed()) {
    results_file_.emplace(folder_ / io::LastResults::file_name);
    results_ = io::LastResults::load(folder_);
  }
  if (!is_regression()) add_new_classes();
  // The row on the screen stays there when new results come.
  if (!question_.row) pose_next();
} catch (...) {
  display_.reset();
  data_.reset();
  throw;
}

const io::LastResults* ReviewDesk::results() const {
  const bool fit = results_ && results_->rows_fingerprint == data_->rows_fingerprint() &&
                   std::ssize(results_->row_keys) == data_->rows();
  return fit ? &*results_ : nullptr;
}

bool ReviewDesk::results_are_current() const {
  return results() && results()->labels_fingerprint == io::fingerprint_of(data_->labels());
}

Index ReviewDesk::answer_count() const {
  return std::ranges::count_if(answers_, [](const io::Answer& answer) { return !answer.label.empty(); });
}

void ReviewDesk::add_new_classes() {
  std::map<std::string, std::string, decltype(&io::natural_less)> by_key(io::natural_less);
  if (results_)
    for (const std::string& name : results_->rows.class_names) by_key.try_emplace(io::value_key(name), name);
  for (const std::string& name : data_->labels().texts) by_key.try_emplace(io::value_key(name), name);
  for (const std::string& name : classes_) by_key.erase(io::value_key(name));
  for (const auto& entry : by_key) classes_.push_back(entry.second);
}

std::optional<RowId> ReviewDesk::draw_open_row() const {
  std::vector<RowId> open;
  for (RowId row = 0; row < data_->rows(); ++row)
    if (!data_->labels().of_row(row) && !data_->answers().of_row.contains(row)) open.push_back(row);
  if (open.empty()) return std::nullopt;
  return open[io::random_number() % open.size()];
}

void ReviewDesk::pose_next() {
  const auto listed = [&](io::Reason reason) -> std::optional<RowId> {
    if (results())
      for (const io::ReviewItem& item : results()->rows.review)
        if (item.reason() == reason && !data_->answers().of_row.contains(item.row) &&
            (data_->labels().of_row(item.row) != nullptr) == (reason == io::Reason::check_label))
          return item.row;
    return std::nullopt;
  };
  using enum io::Reason;
  const Index turn = answer_count() % answers_in_cycle;
  const io::Reason due = turn == answers_in_cycle - 1 ? spot_check : turn == 2 ? check_label : label_next;
  for (const io::Reason reason : {due, label_next, check_label, spot_check})
    if (const auto row = reason == spot_check ? draw_open_row() : listed(reason)) return pose(row, reason);
  if (question_.ticket.empty()) pose(std::nullopt, spot_check);
}

void ReviewDesk::pose(std::optional<RowId> row, io::Reason reason) {
  question_ = {fmt::format("{:016x}", io::random_number()), row, reason};
  if (!row || !results()) return;
  const io::SiteResult& found = results()->rows;
  const auto item = std::ranges::find(found.review, *row, &io::ReviewItem::row);
  const bool doubted = item != found.review.end() && item->suggested >= 0;
  question_.suggested = doubted ? found.class_names[item->suggested] : io::found_label(found, *row);
  question_.probability = doubted ? item->confidence : found.confidence[*row];
}

RowId ReviewDesk::asked_row(const std::string& ticket) const {
  if (ticket != question_.ticket || !question_.row)
    throw InputError("That row was no longer the current one, so nothing was stored. Here is the next.");
  return *question_.row;
}

void ReviewDesk::record(RowId row, const std::string& label) {
  const std::string* source = data_->source_labels().of_row(row);
  io::append_answer(cluster_.answers_file(site_),
                    {data_->marks().mark(row), label, source ? *source : "", question_.reason});
  question_ = {};
  refresh();
}

std::string ReviewDesk::settled_spelling(const std::string& typed) const {
  std::string text(io::trim(typed));
  if (std::ssize(text) > io::limits::name_bytes || !io::is_utf8(text))
    throw InputError("A label must be text of at most {} bytes.", io::limits::name_bytes);
  if (is_regression()) {
    if (std::abs(io::plain_number(text).value_or(INFINITY)) > io::limits::number)
      throw InputError("{} is no number. Write it as in 1234.5.", io::quote(text));
    return text;
  }
  const std::vector<std::string>& known = classes();
  const std::string key = io::value_key(text);
  if (const auto found = std::ranges::find(known, key, io::value_key); found != known.end()) return *found;
  if (io::names_no_label(key) || std::ranges::count(cluster_.data.unlabelled, key, io::value_key) > 0)
    throw InputError("{} stands for no label. Skip the row instead.", io::quote(text));
  if (std::ssize(known) >= io::limits::classes)
    throw InputError("There can be at most {} classes.", io::limits::classes);
  return text;
}

std::string ReviewDesk::label(const std::string& ticket, const std::string& typed) {
  const RowId row = asked_row(ticket);
  const std::string spelling = settled_spelling(typed);
  const bool is_new = !is_regression() && std::ranges::count(classes(), spelling) == 0;
  std::string said = fmt::format("Row {} is {}{}.", data_->id(row), io::quote(spelling), is_new ? ", a new class" : "");
  record(row, spelling);
  return said;
}

std::string ReviewDesk::skip(const std::string& ticket) {
  const RowId row = asked_row(ticket);
  std::string said = fmt::format("Row {} is skipped, and will not be shown again.", data_->id(row));
  record(row, "");
  return said;
}

std::string ReviewDesk::undo(const std::string& ticket) {
  if (ticket != question_.ticket || answers_.empty()) throw InputError("Nothing was undone.");
  const io::Answer last = answers_.back();
  io::undo_last_answer(cluster_.answers_file(site_));
  refresh();
  const auto row = data_->marks().find(last.row);
  pose(row, last.reason);
  if (!row) pose_next();
  return "The last answer is undone.";
}

}  // namespace labelmesh::tools

#include "io/answers/answers.hpp"

#include "io/data/limits.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"
#include "io/journal.hpp"

namespace labelmesh::io {
namespace {

constexpr int answers_version = 1;

void record_action(const std::filesystem::path& file, const char* action, const Json& fields) {
  Json record{{"version", answers_version}, {"time", std::floor(wall_clock())}, {"action", action}};
  record.update(fields);
  append_record(file, record, Access::private_record);
}

/// An answer is in the classes' common names, unless the site's mapping has been added since.
std::string common_name(const std::string& label, const config::Renaming& classes) {
  const std::string key = value_key(label);
  if (std::ranges::any_of(classes, [&](const auto& pair) { return value_key(pair.second) == key; })) return label;
  const auto own = std::ranges::find(classes, key, [](const auto& pair) { return value_key(pair.first); });
  return own == classes.end() ? label : own->second;
}

}  // namespace

std::vector<Answer> read_answers(const std::filesystem::path& file) {
  std::vector<Answer> answers;
  read_records(file, [&](const Json& record) {
    if (record.at("version") != answers_version)
      throw InputError("{} is not of version {}; use the labelmesh that wrote it", file.string(), answers_version);
    if (record.at("action") == "undo") {
      if (!answers.empty()) answers.pop_back();
      return;
    }
    const auto reason = std::ranges::find(reason_names, record.at("reason").get<std::string>());
    const Json& row = record.at("row");
    const auto whole = [](const Json& number) { return std::uint32_t(whole_number_in(number)); };
    RowMark mark{record.at("id"), {}, whole(row.at("copy")), std::uint8_t(whole(row.at("leeway")))};
    for (std::size_t band = 0; band < mark.bands.size(); ++band) mark.bands[band] = whole(row.at("bands").at(band));
    answers.push_back({std::move(mark), record.at("label"), record.at("source"),
                       reason == reason_names.end() ? Reason::label_next : Reason(reason - reason_names.begin())});
  });
  return answers;
}

void append_answer(const std::filesystem::path& file, const Answer& answer) {
  const auto& [id, bands, copy, leeway] = answer.row;
  record_action(file, answer.label.empty() ? "skip" : "label",
                {{"id", id},
                 {"label", answer.label},
                 {"source", answer.source},
                 {"reason", config::name_of(answer.reason, reason_names)},
                 {"row", {{"bands", bands}, {"copy", copy}, {"leeway", leeway}}}});
}

void undo_last_answer(const std::filesystem::path& file) { record_action(file, "undo", Json::object()); }

PlacedAnswers::PlacedAnswers(std::vector<Answer> answers, const RowMarks& rows, const SiteLabels& source) {
  for (Answer& answer : answers) {
    const auto row = rows.find(answer.row);
    homeless += !row && !answer.label.empty();
    if (!row) continue;
    const std::string* typed = source.of_row(*row);
    const std::string key = typed ? value_key(*typed) : "";
    if (typed && key != value_key(answer.source) && key != value_key(answer.label))
      of_row.erase(*row);
    else if (!answer.label.empty() || !of_row.contains(*row))
      of_row[*row] = std::move(answer);
  }
}

SiteLabels PlacedAnswers::laid_over(const SiteLabels& source, const config::Data& options, config::Task task,
                                    const std::filesystem::path& file) const {
  const bool regression = task == config::Task::regression;
  SiteLabels labels{.site_rows = source.site_rows};
  std::unordered_map<std::string, std::uint32_t> places;
  const auto add = [&](RowId row, const std::string& text, double value) {
    const auto [place, is_new] = places.try_emplace(text, places.size());
    if (is_new) labels.texts.push_back(text);
    if (is_new && regression) labels.values.push_back(value);
    labels.rows.push_back(row);
    labels.spellings.push_back(place->second);
  };
  std::size_t next = 0;
  const auto add_source_before = [&](Index end) {
    for (; next < source.rows.size() && source.rows[next] < end; ++next)
      add(source.rows[next], source.texts[source.spellings[next]],
          regression ? source.values[source.spellings[next]] : 0);
  };
  for (const auto& [row, answer] : of_row) {
    if (answer.label.empty()) continue;
    add_source_before(row);
    next += next < source.rows.size() && source.rows[next] == row;
    const double value = plain_number(answer.label).value_or(NAN);
    if (regression && !(std::abs(value) <= limits::number))
      throw InputError("{}: regression needs a number, not {}; correct or remove its line", file.string(),
                       quote(answer.label));
    add(row, common_name(answer.label, options.mapping.classes), value);
  }
  add_source_before(source.site_rows);
  return labels;
}

}  // namespace labelmesh::io

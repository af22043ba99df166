#include "io/data/label_collector.hpp"

#include <set>
#include <unordered_map>

#include "io/data/limits.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {

SiteLabels collect_labels(const LabelCells& cells, const config::Data& options, config::Task task) {
  const bool regression = task == config::Task::regression;
  std::set<std::string> markers{""};
  for (const auto& marker : options.unlabelled) markers.insert(value_key(marker));

  SiteLabels labels{.site_rows = cells.rows};
  std::set<std::string> classes;
  constexpr std::int64_t no_label = -1;
  const auto add_spelling = [&](const std::string& text, Index row) -> std::int64_t {
    if (std::ssize(text) > limits::name_bytes)
      throw InputError("{}: the label is longer than {} bytes, which is the limit; check label_column under [data]",
                       cells.place(row), limits::name_bytes);
    if (!is_utf8(text)) throw InputError("{}: {}", cells.place(row), not_utf8(text));
    const auto key = value_key(text);
    if (markers.contains(key) || (regression && is_missing(key))) return no_label;
    if (regression) {
      const auto number = cells.number(row);
      if (!number || std::abs(*number) > limits::number)
        throw InputError("{}: regression needs a number, not {}; correct it, or add it to unlabelled under [data]",
                         cells.place(row), quote(text));
      labels.values.push_back(*number);
    } else if (classes.insert(key); std::ssize(classes) > limits::classes) {
      throw InputError(R"({}: there are more than {} classes, which is the limit; check label_column under [data], or )"
                       R"(set task = "regression" under [job])",
                       cells.place(row), limits::classes);
    }
    labels.texts.push_back(text);
    return std::ssize(labels.texts) - 1;
  };

  std::unordered_map<std::string, std::int64_t> spellings;
  for (Index row = 0; row < cells.rows; ++row) {
    const auto [entry, is_new] = spellings.try_emplace(cells.text(row));
    if (is_new) entry->second = add_spelling(entry->first, row);
    if (entry->second == no_label) continue;
    labels.rows.push_back(row);
    labels.spellings.push_back(entry->second);
  }
  return labels;
}

}  // namespace labelmesh::io

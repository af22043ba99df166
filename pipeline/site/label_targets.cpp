#include "pipeline/site/label_targets.hpp"

#include "io/data/text.hpp"

namespace labelmesh::pipeline {

LabelTargets::LabelTargets(const messages::Brief& brief, const io::SiteLabels& own, config::Task task)
    : names(brief.groups.class_names),
      regression_(task == config::Task::regression),
      offset_(brief.labels.offset),
      unit_(brief.labels.unit) {
  if (regression_) return;
  for (std::int32_t each = 0; each < std::ssize(names); ++each) by_key_.emplace(io::value_key(names[each]), each);
  for (const std::string& text : own.texts)
    if (by_key_.try_emplace(io::value_key(text), names.size()).second) names.push_back(text);
}

math::NodeLabel LabelTargets::of_class(RowId node, const std::string& text) const {
  const auto found = by_key_.find(io::value_key(text));
  if (found == by_key_.end())
    throw std::runtime_error("the server has left out a class; check that it runs an unchanged labelmesh");
  return {node, found->second, 1};
}

std::vector<math::NodeLabel> LabelTargets::of(const io::SiteLabels& labels) const {
  std::vector<math::NodeLabel> of_text(labels.texts.size());
  for (std::size_t text = 0; text < of_text.size(); ++text)
    of_text[text] = regression_ ? of_value(0, labels.values[text]) : of_class(0, labels.texts[text]);
  std::vector<math::NodeLabel> placed;
  placed.reserve(labels.rows.size());
  for (std::size_t i = 0; i < labels.rows.size(); ++i)
    placed.emplace_back(of_text[labels.spellings[i]]).node = labels.rows[i];
  return placed;
}

}  // namespace labelmesh::pipeline

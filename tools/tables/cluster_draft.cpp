#include "tools/tables/cluster_draft.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "io/data/text.hpp"

namespace labelmesh::tools {
namespace {

std::string toml_value(const std::string& text) { return config::toml_string(text); }

std::string toml_value(const std::vector<std::string>& texts) {
  std::vector<std::string> values(texts.size());
  std::ranges::transform(texts, values.begin(), config::toml_string);
  return fmt::format("[{}]", fmt::join(values, ", "));
}

}  // namespace

ClusterDraft::Site& ClusterDraft::add_site(std::string_view wish) {
  std::string base;
  for (const unsigned char letter : wish.substr(0, 50)) {
    const bool fits = std::isalnum(letter) || letter >= 0x80 || letter == '_';
    if (fits || (!base.empty() && base.back() != '-')) base += fits ? static_cast<char>(letter) : '-';
  }
  while (!io::is_utf8(base) || base.ends_with('-')) base.pop_back();
  if (base.empty()) base = "site";
  const auto taken = [&](const std::string& name) {
    return config::is_reserved(name) ||
           std::ranges::any_of(sites, [&](const Site& site) { return io::folded(site.name) == io::folded(name); });
  };
  std::string name = base;
  for (int number = 2; taken(name); ++number) name = fmt::format("{}-{}", base, number);
  return sites.emplace_back(Site{name});
}

std::string ClusterDraft::text() const {
  std::string out = "# A labelmesh cluster. Paths are relative to this file.\n";
  for (const auto& note : notes) out += fmt::format("# - {}\n", note);
  const auto key = [&](std::string_view name, const auto& value, std::string_view comment) {
    out += fmt::format("{:<30}  # {}\n", fmt::format("{} = {}", name, toml_value(value)), comment);
  };
  const config::Data usual;
  out += "\n[job]\n";
  key("output", config::Job().output.string(), "each site writes labels.csv into a folder of its name here");
  key("task", name_of(task, config::task_names), R"("classification" or "regression")");
  out += "\n[data]\n";
  key("label_column", data.label_column, "a site without this column has no labels");
  key("unlabelled", data.unlabelled, "what stands for no label");
  key("id_column", data.id_column, "if empty: a column named id, else the row number");
  key("subject_column", data.subject_column, "rows with one value here are one person or device");
  key("ignore_columns", data.ignore_columns, "never features");
  key("category_columns", data.category_columns, "categories, even if they look like numbers or ids");
  key("number_columns", data.number_columns, "numbers, even if they look like ids");
  key("scale", name_of(data.scale, config::scale_names), R"("auto", "standard" or "none")");
  key("metric", name_of(data.metric, config::metric_names), R"("euclidean", or "cosine" for embeddings)");
  if (data.encoding != usual.encoding) key("encoding", data.encoding, "of tables without a byte-order mark");
  if (data.decimal_mark != usual.decimal_mark)
    key("decimal_mark", name_of(data.decimal_mark, config::decimal_mark_names), "settles what 1,234 means");
  if (!extra_tables.empty()) out += "\n" + extra_tables;
  for (const auto& site : sites) {
    out += fmt::format("\n[[client]]\nname = {}\ndata = {}\n", toml_value(site.name), toml_value(site.data.string()));
    if (!site.labels.empty()) out += fmt::format("labels = {}\n", toml_value(site.labels.string()));
    out += site.extra_lines;
  }
  return out;
}

}  // namespace labelmesh::tools

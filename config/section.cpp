#include "config/section.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "config/nesting.hpp"
#include "config/paths.hpp"

namespace labelmesh::config {

struct Section::State {
  const toml::table& table;
  std::string name;
  const std::filesystem::path& file;
  std::vector<Setting>& settings;
  std::vector<std::string> known;

  std::string full(const std::string& key) const { return name.empty() ? key : name + "." + key; }

  const toml::node* ask(const std::string& key) {
    known.push_back(key);
    return table.get(key);
  }

  template <class Value>
  void note(const std::string& key, const Value& value) {
    settings.push_back({full(key), fmt::format("{}", value)});
  }

  void visit(const std::function<void(Section&)>& read) {
    Section section(*this);
    read(section);
    for (const auto& [key, node] : table)
      if (std::ranges::find(known, key.str()) == known.end())
        section.refuse(std::string(key.str()),
                       fmt::format("is not a known key; use one of {}", fmt::join(known, ", ")));
  }
};

namespace {

std::optional<std::string> as_text(const toml::node& node) {
  if (node.is_integer()) return std::to_string(*node.value<std::int64_t>());
  if (node.is_floating_point()) return fmt::to_string(*node.value<double>());
  return node.value<std::string>();
}

/// The items of a list; anything else is a list of one.
std::vector<const toml::node*> items(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> all;
  for (const auto& item : *node.as_array()) all.push_back(&item);
  return all;
}

template <class Number>
Number in_range(const Section& section, const std::string& key, const toml::node& node, Number least, Number most,
                std::string_view alternative = "") {
  const auto value = node.is_number() ? node.value<Number>() : std::nullopt;
  if (!value || !(*value >= least && *value <= most))
    section.refuse(key, fmt::format("must be {}a {}number from {} to {}{}", alternative,
                                    std::is_integral_v<Number> ? "whole " : "", least, most,
                                    node.is_string() ? ", without quotes" : ""));
  return *value;
}

template <class Number>
std::optional<Number> in_range_or_auto(const Section& section, const std::string& key, const toml::node& node,
                                       Number least, Number most) {
  if (node.value<std::string>() == "auto") return std::nullopt;
  return in_range(section, key, node, least, most, "\"auto\" or ");
}

}  // namespace

std::string toml_string(const std::string& text) {
  const toml::value<std::string> value(text);
  std::ostringstream quoted;
  quoted << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

std::optional<Seconds> parse_duration(std::string_view text) {
  double count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || !(count >= 0 && count <= 1e6)) return std::nullopt;
  text.remove_prefix(rest - text.data());
  if (text.starts_with(' ')) text.remove_prefix(1);
  for (const auto& [unit, seconds] : {std::pair{"us", 1e-6}, {"ms", 1e-3}, {"s", 1.0}, {"m", 60.0}, {"h", 3600.0}})
    if (text == unit) return Seconds(count * seconds);
  return std::nullopt;
}

std::vector<Setting> Section::parse(std::string_view text, const std::filesystem::path& file,
                                    const std::function<void(Section&)>& read) {
  require_shallow_nesting(text, file);
  std::vector<Setting> settings;
  try {
    const toml::table top = toml::parse(text);
    State{top, "", file, settings}.visit(read);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}:{}: {}; write the file as TOML in UTF-8, as `labelmesh init` does", file.string(),
                     error.source().begin.line, error.source().begin.column, error.description());
  }
  return settings;
}

void Section::table(const std::string& key, const std::function<void(Section&)>& read) {
  const toml::table none;
  const auto* node = state_.ask(key);
  if (node && !node->is_table()) refuse(key, fmt::format("must be a table; write [{}] above its keys", key));
  State{node ? *node->as_table() : none, key, state_.file, state_.settings}.visit(read);
}

void Section::tables(const std::string& key, const std::function<void(Section&)>& read_each) {
  const auto* node = state_.ask(key);
  if (!node) return;
  if (!node->is_array_of_tables()) refuse(key, fmt::format("must be a list of tables; write [[{}]] above each", key));
  for (const auto& item : *node->as_array())
    State{*item.as_table(), key, state_.file, state_.settings}.visit(read_each);
}

void Section::flag(const std::string& key, bool& value) {
  if (const auto* node = state_.ask(key)) {
    if (!node->is_boolean()) refuse(key, "must be true or false, without quotes");
    value = *node->value<bool>();
  }
  state_.note(key, value);
}

void Section::text(const std::string& key, std::string& value) {
  if (const auto* node = state_.ask(key)) {
    const auto stated = as_text(*node);
    if (!stated) refuse(key, "must be text in quotes");
    value = *stated;
  }
  state_.note(key, value);
}

void Section::texts(const std::string& key, std::vector<std::string>& value) {
  if (const auto* node = state_.ask(key)) {
    value.clear();
    for (const auto* item : items(*node)) {
      const auto stated = as_text(*item);
      if (!stated) refuse(key, R"(must be a list of texts, such as ["a", "b"])");
      value.push_back(*stated);
    }
  }
  state_.note(key, value);
}

void Section::path(const std::string& key, std::filesystem::path& value) {
  std::string stated = value;
  text(key, stated);
  if (has(key) && stated.empty()) refuse(key, "is empty; give a path, or remove the line");
  if (!stated.empty()) value = normal_path(state_.file.parent_path() / stated);
}

void Section::integer(const std::string& key, std::int64_t& value, std::int64_t least, std::int64_t most) {
  if (const auto* node = state_.ask(key)) value = in_range(*this, key, *node, least, most);
  state_.note(key, value);
}

void Section::integers(const std::string& key, std::vector<std::int64_t>& value, std::int64_t least,
                       std::int64_t most) {
  if (const auto* node = state_.ask(key)) {
    value.clear();
    for (const auto* item : items(*node)) value.push_back(in_range(*this, key, *item, least, most, "a list, each "));
  }
  state_.note(key, value);
}

void Section::number(const std::string& key, double& value, double least, double most) {
  if (const auto* node = state_.ask(key)) value = in_range(*this, key, *node, least, most);
  state_.note(key, value);
}

void Section::duration(const std::string& key, Seconds& value) {
  if (const auto* node = state_.ask(key)) {
    const auto stated = parse_duration(node->value_or(std::string()));
    if (!stated) refuse(key, R"(must be a time with its unit, in quotes, such as "250ms", "10s" or "2m")");
    value = *stated;
  }
  state_.note(key, fmt::format("{}s", value.count()));
}

void Section::integer(const std::string& key, std::optional<std::int64_t>& value, std::int64_t least,
                      std::int64_t most) {
  if (const auto* node = state_.ask(key)) value = in_range_or_auto(*this, key, *node, least, most);
  state_.note(key, value ? fmt::to_string(*value) : "auto");
}

void Section::number(const std::string& key, std::optional<double>& value, double least, double most) {
  if (const auto* node = state_.ask(key)) value = in_range_or_auto(*this, key, *node, least, most);
  state_.note(key, value ? fmt::to_string(*value) : "auto");
}

void Section::pairs(const std::string& key, std::vector<std::pair<std::string, std::string>>& value) {
  if (const auto* node = state_.ask(key)) {
    value.clear();
    for (const auto* item : items(*node)) {
      const auto ends = items(*item);
      if (ends.size() != 2 || !as_text(*ends[0]) || !as_text(*ends[1]))
        refuse(key, R"(must be a list of pairs, such as [["a", "b"], ["b", "c"]])");
      value.emplace_back(*as_text(*ends[0]), *as_text(*ends[1]));
    }
  }
  state_.note(key, value);
}

void Section::named_numbers(const std::string& key, std::vector<std::pair<std::string, double>>& value, double least,
                            double most) {
  if (const auto* node = state_.ask(key)) {
    if (!node->is_table()) refuse(key, "must be a table of numbers, such as { a = 0.9, b = 0.1 }");
    value.clear();
    for (const auto& [name, item] : *node->as_table())
      value.emplace_back(name.str(), in_range(*this, key, item, least, most, "a table, each entry "));
  }
  state_.note(key, value);
}

std::size_t Section::choose(const std::string& key, std::size_t fallback, const Names& names) {
  std::string stated(names[fallback]);
  text(key, stated);
  const auto found = std::ranges::find(names, stated);
  if (found == names.end())
    refuse(key, fmt::format(R"(is "{}"; use one of "{}")", stated, fmt::join(names, R"(", ")")));
  return found - names.begin();
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> all;
  for (const auto& [key, node] : state_.table) all.emplace_back(key.str());
  return all;
}

bool Section::has(const std::string& key) const { return state_.table.contains(key); }
bool Section::has_list(const std::string& key) const { return state_.table[key].is_array(); }

void Section::refuse(const std::string& key, const std::string& problem) const {
  const auto* node = state_.table.get(key);
  const auto line = (node ? node->source() : state_.table.source()).begin.line;
  throw InputError("{}:{}: {} {}", state_.file.string(), std::max<std::uint32_t>(line, 1), state_.full(key), problem);
}

}  // namespace labelmesh::config

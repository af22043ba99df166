#include "config/node_part.hpp"

#include <sstream>

#include <toml++/toml.h>

namespace labelmesh::config {

std::string node_part(std::string_view cluster_text, std::string_view name) {
  toml::table top = toml::parse(cluster_text);
  for (toml::node& node : *top["client"].as_array()) {
    toml::table& client = *node.as_table();
    // A name may be typed as a number.
    std::ostringstream typed;
    client["name"].visit([&](const auto& value) {
      if constexpr (toml::is_string<decltype(value)> || toml::is_number<decltype(value)>) typed << value.get();
    });
    if (typed.str() != name) {
      toml::table other{{"name", *client.get("name")}};
      for (const auto* key : {"data", "distances"})
        if (client.contains(key)) other.insert(key, "(at that site)");
      client = std::move(other);
    }
    client.erase("host");
    client.erase("program");
    client.insert_or_assign("start", "manual");
  }
  top.emplace<toml::table>("privacy");
  top["privacy"].as_table()->insert_or_assign("kits", ".");

  std::ostringstream part;
  part << "# One node's part of a cluster file, written by labelmesh provision. Paths are relative to this file.\n\n"
       << toml::toml_formatter(top, toml::format_flags::allow_unicode_strings) << '\n';
  return part.str();
}

}  // namespace labelmesh::config

#pragma once

#include <deque>

#include <fmt/ranges.h>

#include "io/archive.hpp"
#include "io/data/site_data.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {

/// Sites with these data files, named a, b and so on, that have agreed on their columns.
struct AgreedSites {
  Scratch scratch;
  std::deque<io::SiteData> sites;
  std::vector<io::Survey> surveys;
  io::Schema schema;

  explicit AgreedSites(const std::vector<std::string>& files, const config::Data& options = {},
                       config::Task task = config::Task::classification) {
    for (const auto& content : files) {
      const std::string name(1, static_cast<char>('a' + sites.size()));
      sites.emplace_back(config::Client{name, scratch.write(name + ".csv", content)},
                         config::Cluster{.job = {.task = task}, .data = options});
      surveys.push_back(io::unpack<io::Survey>(io::pack(sites.back().survey())));
    }
    schema = io::unpack<io::Schema>(io::pack(io::agree_on_columns(surveys, options)));
  }

  /// A site's features, such as "1 2; 3 nan".
  std::string cells(std::size_t site = 0) const {
    const auto features = sites[site].features(schema);
    Matrix rows(features->rows(), features->columns());
    features->read(0, rows);
    std::ostringstream text;
    text << rows.format(Eigen::IOFormat(7, Eigen::DontAlignCols, " ", "; "));
    return text.str();
  }

  std::string notes() const { return fmt::to_string(fmt::join(schema.notes, "\n")); }
};

/// The message with which these files are refused.
inline std::string refusal_of(const std::vector<std::string>& files, const config::Data& options = {}) {
  return input_error([&] { AgreedSites(files, options).cells(); });
}

/// A site's labels, such as "0=ill 3=well".
inline std::string labels_text(const io::SiteLabels& labels) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < labels.rows.size(); ++i)
    items.push_back(fmt::format("{}={}", labels.rows[i], labels.texts[labels.spellings[i]]));
  return fmt::to_string(fmt::join(items, " "));
}

/// A header, and `count` rows made by `row(i)`.
template <class Row>
std::string table_of(std::string text, int count, Row&& row) {
  for (int i = 0; i < count; ++i) text += "\n" + row(i);
  return text;
}

template <class T>
std::string npy_file(std::string_view type, std::string_view shape, const std::vector<T>& cells, bool fortran = false) {
  const auto fields =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, fortran ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(fields.size()) + '\0' + fields +
         std::string(reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(T));
}

}  // namespace labelmesh::test

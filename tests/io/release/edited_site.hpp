#pragma once

#include <fmt/ranges.h>

#include "io/files.hpp"
#include "io/release/release_files.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {

/// A site whose table a test edits between releases.
struct EditedSite {
  struct Row {
    std::string id;
    std::string subject;
    std::string label;
    std::vector<double> cells;
    std::string category;
    int person = 0;  ///< whose it really is
  };

  /// What its steward reads, by the groups' numbers and the columns' names.
  struct Seen {
    std::map<RowId, std::map<std::string, double>> means;
    std::map<RowId, RowId> sizes;
    std::vector<RowId> group_of_row;  ///< 0 for none
    io::SiteLabels labels;
    std::uint64_t fingerprint = 0;
  };

  explicit EditedSite(int count, std::uint64_t seed = 1) : random(seed) { add(count); }

  /// Three plain columns, a sparse one, one with gaps, and a flag.
  Row& add(int count = 1) {
    for (int i = 0; i < count; ++i) {
      const Matrix noise = math::gaussian(1, 5, random);
      const int person = ++people;
      rows.push_back({fmt::format("r{}", person),
                      fmt::format("p{}", person),
                      "",
                      {50 + 10 * noise(0), noise(1), std::exp(noise(2)), random() % 8 == 0 ? 20 + 5 * noise(3) : 0,
                       random() % 4 == 0 ? NAN : noise(4), double(random() % 2)},
                      random() % 3 == 0 ? "red" : "blue",
                      person});
    }
    return rows.back();
  }

  config::Cluster write() const {
    std::string text =
        fmt::format("{}{}label,colour,{}\n", has_ids ? "id," : "", has_subjects ? "who," : "", fmt::join(names, ","));
    for (const Row& row : rows) {
      text += fmt::format("{}{}{},{}", has_ids ? row.id + "," : "", has_subjects ? row.subject + "," : "", row.label,
                          row.category);
      for (std::size_t j = 0; j < names.size(); ++j)
        text += std::isnan(row.cells[j]) ? "," : fmt::format(",{}", float(units[j] * row.cells[j]));
      text += '\n';
    }
    folder.write("site.csv", text);
    return config::load_cluster(folder.write(
        "cluster.toml", fmt::format("[data]\nsubject_column = '{}'\n[[client]]\nname = 'site'\ndata = 'site.csv'\n{}",
                                    has_subjects ? "who" : "", settings)));
  }

  Seen release(io::Consent consent = io::Consent::usual) const {
    const config::Cluster cluster = write();
    const io::SiteData data(cluster.clients[0], cluster);
    const io::SiteRelease made = io::make_release(data, cluster.clients[0], cluster, consent);
    const auto& release = dynamic_cast<const io::GroupRelease&>(*made.release);
    Seen seen{.labels = release.labels, .fingerprint = release.fingerprint};
    Matrix means(release.groups(), release.means().columns());
    release.means().read(0, means);
    for (Index group = 0; group < means.rows(); ++group) {
      seen.sizes[made.numbers[group]] = release.sizes[group];
      for (Index j = 0; j < means.cols(); ++j)
        if (!std::isnan(means(group, j)))
          seen.means[made.numbers[group]][release.columns()[j].name + release.columns()[j].category] = means(group, j);
    }
    for (const RowId group : made.group_of_row)
      seen.group_of_row.push_back(group == io::no_group ? 0 : made.numbers[group]);
    return seen;
  }

  Scratch folder;
  math::Random random;
  std::vector<Row> rows;
  std::vector<std::string> names{"a", "b", "c", "sparse", "gaps", "flag"};
  std::vector<double> units{1, 1, 1, 1, 1, 1};
  bool has_ids = true;
  bool has_subjects = false;
  std::string settings;  ///< further lines of the cluster file
  int people = 0;
};

}  // namespace labelmesh::test

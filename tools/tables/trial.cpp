#include "tools/tables/trial.hpp"

#include <algorithm>
#include <numeric>

#include "io/data/array.hpp"
#include "io/data/column_survey.hpp"
#include "io/data/csv_writer.hpp"
#include "io/data/site_data.hpp"
#include "io/data/text.hpp"
#include "io/files.hpp"
#include "io/release/group_scores.hpp"
#include "math/random.hpp"
#include "tools/tables/cluster_draft.hpp"

namespace labelmesh::tools {
namespace {

namespace fs = std::filesystem;

/// A labelled set, wherever it is kept.
struct TrialSource {
  std::vector<std::int32_t> classes;  ///< -1 where the truth is not known; for regression, 0 where it is
  std::function<std::string(RowId)> id;
  std::function<std::string(RowId)> label;
  /// A site's data file. A table with a label column shows the labels of the rows that keep theirs.
  std::function<std::string(std::span<const RowId> rows, const Trial& trial)> content;
  std::string extension = ".npy";
  bool holds_labels = false;
  io::ColumnValues site_of;  ///< if a column settles it
};

Trial cut_into_sites(const TrialSource& source, const TrialOptions& options) {
  const Index size = std::ssize(source.classes);
  const Index sites = options.site_column.empty() ? options.sites : std::ssize(source.site_of.keys);
  if (sites < 1 || sites > std::min(size, config::max_clients))
    throw InputError("{} rows cannot be cut into {} sites; give --sites a number from 1 to {}", size, sites,
                     std::min(size, config::max_clients));
  math::Random random(options.seed);
  std::vector<RowId> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);

  Trial trial{.site_rows = std::vector<std::vector<RowId>>(sites), .labelled = std::vector<std::uint8_t>(size)};
  std::vector<Index> kept(*std::ranges::max_element(source.classes) + 1);
  for (const RowId row : order)
    trial.labelled[row] = source.classes[row] >= 0 && kept[source.classes[row]]++ < options.labels;
  if (std::ranges::all_of(kept, [&](Index rows) { return rows <= options.labels; }))
    throw InputError(
        "no class has more than {} labelled rows, so none could be hidden; lower --labels, or split a set with more "
        "labels",
        options.labels);

  // The labelled rows came first in that order, and must not all land at the first site.
  std::shuffle(order.begin(), order.end(), random);
  if (options.split == Split::by_class)
    std::ranges::stable_sort(order, {}, [&](RowId row) { return source.classes[row]; });
  for (Index place = 0; place < size; ++place) {
    const RowId row = order[place];
    Index site = place * sites / size;
    if (options.split == Split::one_labelled && trial.labelled[row]) site = 0;
    if (!options.site_column.empty()) site = source.site_of.of_row[row];
    trial.site_rows[site].push_back(row);
  }
  for (auto& rows : trial.site_rows) {
    if (rows.empty()) throw InputError("one of the {} sites would have no rows; lower --sites or --labels", sites);
    std::ranges::sort(rows);
  }
  return trial;
}

Trial write_sites(const fs::path& folder, const TrialSource& source, const TrialOptions& options,
                  const fs::path& input) {
  if (std::error_code absent; !options.overwrite && !fs::is_empty(folder, absent) && !absent)
    throw InputError("{} is not empty; choose another folder with --output, or replace its trial with --force",
                     folder.string());
  Trial trial = cut_into_sites(source, options);
  ClusterDraft draft{.task = options.task, .data = options.data, .extra_tables = options.extra_tables};
  if (!options.site_column.empty()) draft.data.ignore_columns.push_back(options.site_column);
  draft.notes.emplace_back("This is a trial. After labelmesh run, labelmesh score compares the results with truth/.");
  for (std::size_t s = 0; s < trial.site_rows.size(); ++s) {
    auto& site = draft.add_site(options.site_column.empty() ? fmt::format("site{}", s + 1) : source.site_of.keys[s]);
    site.data = site.name + source.extension;
    if (!source.holds_labels) site.labels = site.name + ".labels.csv";
    if (s < options.client_lines.size()) site.extra_lines = options.client_lines[s];
    if (std::error_code absent; fs::equivalent(folder / site.data, input, absent))
      throw InputError("the trial would replace its input, {}; choose another folder with --output", input.string());
    trial.site_names.push_back(site.name);
  }
  // The groups of the trial that is replaced are of other rows.
  if (std::error_code absent; fs::is_directory(folder / "truth", absent))
    for (const std::string& name : trial.site_names) {
      fs::remove(folder / config::groups_folder / (name + ".groups"));
      fs::remove(folder / config::Job().output / name / io::group_scores_name);
    }

  for (std::size_t s = 0; s < draft.sites.size(); ++s) {
    const auto& site = draft.sites[s];
    std::string truth = "id,label\n";
    std::string given;
    io::append_csv_row(given, {"row", options.data.label_column});
    Index number = 0;
    for (const RowId row : trial.site_rows[s]) {
      const auto place = std::to_string(++number);
      const auto label = source.classes[row] < 0 ? "" : source.label(row);
      io::append_csv_row(truth, {source.id ? source.id(row) : place, label});
      io::append_csv_row(given, {place, trial.labelled[row] ? label : ""});
    }
    io::write_file(folder / site.data, source.content(trial.site_rows[s], trial));
    if (!site.labels.empty()) io::write_file(folder / site.labels, given);
    io::write_file(folder / "truth" / (site.name + ".csv"), truth);
  }
  trial.cluster_file = folder / "cluster.toml";
  io::write_file(trial.cluster_file, draft.text());
  return trial;
}

io::ColumnValues sites_by_column(const io::SiteData& data, const std::string& name, const fs::path& file) {
  const io::Table* table = data.table();
  const auto column = table ? table->find(name) : std::nullopt;
  if (!column || column == table->label_column() || column == table->id_column())
    throw InputError("{} has no column {} beside its label and id; check --by", file.string(), io::quote(name));
  auto values = io::column_values(*table, *column, config::max_clients);
  if (!values.complete)
    throw InputError("{}: column {} has more than {} values, which is the limit for sites; choose another",
                     file.string(), io::quote(name), config::max_clients);
  if (const auto blank = std::ranges::find(values.of_row, -1); blank != values.of_row.end())
    throw InputError("{}: column {} names no site; fill the cell", table->place(blank - values.of_row.begin()),
                     io::quote(name));
  return values;
}

}  // namespace

Trial write_trial(const fs::path& folder, const fs::path& data, const fs::path& labels, const TrialOptions& options) {
  const io::SiteData set(data, labels, options.data, options.task);
  const io::SiteLabels& given = set.labels();
  if (given.rows.empty())
    throw InputError("{} has no labels; name their column with --label-column, or their file with --labels-file",
                     data.string());
  const bool regression = options.task == config::Task::regression;
  const auto class_of =
      regression ? std::vector<std::int32_t>(given.texts.size()) : io::agree_on_classes({&given, 1}).of_text[0];
  TrialSource source{.classes = std::vector<std::int32_t>(set.rows(), -1)};
  std::vector<std::uint32_t> spelling(set.rows());
  for (std::size_t i = 0; i < given.rows.size(); ++i) {
    spelling[given.rows[i]] = given.spellings[i];
    source.classes[given.rows[i]] = class_of[given.spellings[i]];
  }
  source.label = [&](RowId row) {
    return regression ? fmt::format("{}", given.values[spelling[row]]) : given.texts[spelling[row]];
  };
  if (!options.site_column.empty()) source.site_of = sites_by_column(set, options.site_column, data);

  TrialOptions written = options;
  if (const io::Table* table = set.table()) {
    written.data.encoding = config::Data().encoding;
    source.extension = ".csv";
    source.holds_labels = labels.empty();
    if (table->id_column()) source.id = [&](RowId row) { return set.id(row); };
    source.content = [table](std::span<const RowId> rows, const Trial& trial) {
      std::string text(table->layout().header);
      for (const RowId row : rows)
        text += table->row_text(row, trial.labelled[row] ? std::nullopt : table->label_column()) + '\n';
      return text;
    };
  } else {
    source.content = [&](std::span<const RowId> rows, const Trial&) { return set.array()->npy_of(rows); };
  }
  return write_sites(folder, source, written, data);
}

Trial write_trial(const fs::path& folder, const LabelledRows& rows, const TrialOptions& options) {
  const bool bytes = rows.floats.empty();
  const std::string_view cells =
      bytes ? io::as_text(rows.bytes)
            : std::string_view(reinterpret_cast<const char*>(rows.floats.data()), rows.floats.size_bytes());
  const std::size_t row_bytes = cells.size() / std::max<std::size_t>(rows.classes.size(), 1);
  TrialSource source{.classes = rows.classes};
  source.label = [&](RowId row) {
    return rows.class_names.empty() ? std::to_string(rows.classes[row]) : rows.class_names.at(rows.classes[row]);
  };
  source.content = [&](std::span<const RowId> chosen, const Trial&) {
    std::string content =
        io::npy_header(bytes ? "|u1" : "<f4", std::ssize(chosen), row_bytes / (bytes ? 1 : sizeof(float)));
    content.reserve(content.size() + chosen.size() * row_bytes);
    for (const RowId row : chosen) content += cells.substr(row * row_bytes, row_bytes);
    return content;
  };
  return write_sites(folder, source, options, {});
}

}  // namespace labelmesh::tools

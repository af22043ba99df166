#include "tools/tables/proposal.hpp"

#include <algorithm>
#include <deque>

#include <fmt/ranges.h>

#include "io/data/array.hpp"
#include "io/data/label_collector.hpp"
#include "io/data/text.hpp"
#include "io/release/comparison.hpp"
#include "io/release/site_release.hpp"
#include "tools/tables/guess.hpp"

namespace labelmesh::tools {
namespace {

/// The first few names, in quotes.
std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 15;
  std::vector<std::string> shown;
  for (const auto& name : names)
    if (shown.size() < most) shown.push_back(io::quote(name));
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

void add_sites(std::span<const std::filesystem::path> files, ClusterDraft& draft) {
  const auto same = [](const std::filesystem::path& a, const std::filesystem::path& b) {
    std::error_code absent;
    return equivalent(a, b, absent);
  };
  if (std::ssize(files) > 2 * config::max_clients)
    throw InputError("{} files are past the limit of {} sites; join some", files.size(), config::max_clients);
  std::vector<std::filesystem::path> labels(files.size());
  std::ranges::transform(files, labels.begin(), labels_beside);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto& file = files[i];
    if (std::ranges::any_of(labels, [&](const auto& other) { return same(file, other); })) continue;
    if (std::ranges::any_of(draft.sites, [&](const auto& site) { return same(file, site.data); }))
      throw InputError("{} is given twice; name each site's file once", file.string());
    if (!io::is_utf8(file.string()))
      throw InputError("the path {} is not UTF-8; rename the file", io::quote(file.string()));
    // Such as north/export.csv and south/export.csv.
    const bool by_folder = std::ranges::count(files, bare_name(file), bare_name) > 1 && file.has_parent_path();
    auto& site = draft.add_site(by_folder ? file.parent_path().filename().string() : bare_name(file));
    site.data = file;
    site.labels = labels[i];
  }
}

/// Reads the files as a run would, and notes what it finds.
std::string rehearse(ClusterDraft& draft) {
  std::deque<io::SiteData> sites;
  std::vector<io::SiteLabels> labels;
  const auto read_sites = [&] {
    sites.clear();
    labels.clear();
    const config::Cluster cluster{.job = {.task = draft.task}, .data = draft.data};
    for (const auto& site : draft.sites)
      labels.push_back(sites.emplace_back(config::Client{site.name, site.data, site.labels}, cluster).labels());
  };
  // The settings that a doubtful label calls for belong in the cluster file, so that is written all the same.
  try {
    read_sites();
  } catch (const io::DoubtfulLabel& error) {
    return error.what();
  }
  if (const auto marker = guess_marker(labels)) {
    draft.data.unlabelled.push_back(*marker);
    draft.notes.push_back(fmt::format("no label: {}, which most rows have", io::quote(*marker)));
    read_sites();
  }
  for (std::size_t s = 0; s < sites.size(); ++s) {
    const auto& site = draft.sites[s];
    draft.notes.push_back(fmt::format("site {}: {} rows, {} with a label{}", io::quote(site.name), sites[s].rows(),
                                      labels[s].rows.size(),
                                      site.labels.empty() ? "" : " in " + io::quote(site.labels.string())));
    for (const std::string& note : sites[s].notes()) draft.notes.push_back("  " + note);
  }

  try {
    std::vector<io::Survey> surveys(sites.size());
    std::ranges::transform(sites, surveys.begin(), &io::SiteData::survey);
    std::vector<io::Profile> profiles(sites.size());
    std::ranges::transform(sites, profiles.begin(),
                           [&](const auto& site) { return io::release_of_rows(site, draft.data)->profile(); });
    const auto schema = io::agree_on_data(surveys, profiles, draft.data);
    for (const auto& site : sites) site.features(schema);
    std::vector<std::string> names(schema.columns.size());
    std::ranges::transform(schema.columns, names.begin(), &io::SchemaColumn::name);
    draft.notes.push_back("features: " + (names.empty() ? fmt::format("{} columns", schema.features) : some_of(names)));
    draft.notes.insert(draft.notes.end(), schema.notes.begin(), schema.notes.end());
    if (draft.task == config::Task::classification) {
      const auto classes = io::agree_on_classes(labels);
      draft.notes.push_back("classes: " + some_of(classes.names));
      draft.notes.insert(draft.notes.end(), classes.notes.begin(), classes.notes.end());
    }
    io::require_unlabelled_rows(labels);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

void settle_columns(ClusterDraft& draft, const Stated& stated) {
  draft.data = stated.data;
  draft.task = stated.task.value_or(config::Task::classification);
  std::vector<io::Table> tables;
  for (const auto& site : draft.sites) try {
      if (const io::InputFile file(site.data); !io::Array::recognises(file)) tables.emplace_back(file, stated.data);
    } catch (const std::bad_alloc&) {
      io::refuse_for_memory(site.data.string());
    }
  if (tables.empty()) return;

  if (std::ranges::all_of(draft.sites, [](const auto& site) { return site.labels.empty(); })) {
    if (!stated.label_column) draft.data.label_column = guess_label_column(tables, stated.data, stated.few_labels);
    const auto& name = draft.data.label_column;
    if (std::ranges::none_of(tables, [&](const io::Table& table) { return table.find(name).has_value(); }))
      throw InputError("no file has a column {}; give --label-column one of {}", io::quote(name),
                       some_of(tables[0].layout().names));
    draft.notes.push_back(fmt::format("labels: column {}{}", io::quote(name),
                                      stated.label_column ? "" : " (--label-column names another)"));
    if (!stated.task && holds_measurements(tables, name)) {
      draft.task = config::Task::regression;
      draft.notes.emplace_back("task: regression, as the labels are numbers with fractions");
    }
  }
  for (const io::Table& table : tables)
    if (!stated.data.id_column.empty() && !table.id_column())
      throw InputError("{} has no column {}; give --id-column one of {}", table.file_name(),
                       io::quote(stated.data.id_column), some_of(table.layout().names));
  config::Data features = draft.data;
  features.ignore_columns.push_back(draft.data.label_column);
  if (draft.data.id_column.empty()) draft.data.id_column = guess_id_column(tables, features);
  for (const io::Table& table : tables)
    if (!stated.data.subject_column.empty() && !table.find(stated.data.subject_column))
      throw InputError("{} has no column {}; give --subject-column one of {}", table.file_name(),
                       io::quote(stated.data.subject_column), some_of(table.layout().names));
  if (draft.data.subject_column.empty() && tables.size() == draft.sites.size())
    draft.data.subject_column = guess_subject_column(tables, draft.data);
  if (stated.data.subject_column.empty() && io::lists({stated.not_subject}, draft.data.subject_column))
    draft.data.subject_column.clear();
  if (const std::string& subject = draft.data.subject_column; !subject.empty()) {
    draft.notes.push_back(
        fmt::format("subjects: column {}{}", io::quote(subject),
                    stated.data.subject_column.empty() ? ", an id that repeats (--subject-column names another)" : ""));
    if (draft.data.id_column.empty() && !tables[0].id_column()) draft.data.id_column = subject;
  }
  const auto id = tables[0].find(draft.data.id_name());
  draft.notes.push_back(id ? "ids: column " + io::quote(tables[0].name(*id)) : "ids: row numbers, from 1");
}

Proposal propose_cluster(std::span<const std::filesystem::path> files, const Stated& stated) {
  Proposal proposal;
  add_sites(files, proposal.draft);
  settle_columns(proposal.draft, stated);
  proposal.obstacle = rehearse(proposal.draft);
  return proposal;
}

}  // namespace labelmesh::tools

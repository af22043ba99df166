#include "io/release/site_release.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "io/archive.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "io/files.hpp"
#include "io/release/categories.hpp"
#include "io/release/group_labels.hpp"
#include "io/release/group_scores.hpp"
#include "io/release/group_update.hpp"

namespace labelmesh::io {
namespace {

std::string release_command(const config::Client& client, const config::Cluster& cluster) {
  return fmt::format("labelmesh release {} {} --output release", cluster.file.string(), client.name);
}

/// Two processes that made the same groups apart could release two partitions of the rows.
Descriptor lock_groups(const std::filesystem::path& file) {
  const auto folder = std::filesystem::absolute(file).parent_path();
  std::error_code shown_by_open;
  create_directories(folder, shown_by_open);
  const auto lock_file = folder / ("." + file.filename().string() + ".lock");
  Descriptor lock(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock)
    throw InputError("cannot keep the site's groups in {}: {}; name another file with groups in its [[client]] table",
                     file.string(), std::strerror(errno));
  flock(lock.get(), LOCK_EX);
  return lock;
}

void require_subjects(const SiteData& data, const config::Client& client, const config::Data& options) {
  if (options.subject_column.empty() || (data.table() && data.table()->find(options.subject_column))) return;
  throw InputError("{} has no column {}, so it cannot tell whose rows are whose; check subject_column under [data]",
                   client.data.string(), quote(options.subject_column));
}

SiteRelease release_from(const StoredGroups& store, const GroupUpdate& update, const SiteData& data, Index least,
                         bool shows_figures) {
  SiteRelease made{.group_of_row = std::vector<RowId>(data.rows(), no_group), .waiting = update.waiting};
  std::vector<RowId> groups;
  std::vector<RowId> place(store.groups.size(), no_group);
  for (RowId group = 0; group < store.groups.size() && !update.columns.list.empty(); ++group)
    if (store.groups[group].size >= least) {
      place[group] = groups.size();
      groups.push_back(group);
      made.numbers.push_back(group + 1);
    }
  std::vector<RowId> place_of_stored(store.rows.size(), no_group);
  for (std::size_t stored = 0; stored < store.rows.size(); ++stored) {
    if (store.rows[stored].group == no_group) continue;
    place_of_stored[stored] = place[store.rows[stored].group];
    if (const RowId row = update.row_of_stored[stored]; row != no_row) made.group_of_row[row] = place_of_stored[stored];
  }

  Survey survey{update.columns.survey.site};
  std::vector<Index> named;
  if (!groups.empty()) named = nameable_columns(update.columns, Members(store, update.row_of_stored).rows, least);
  // Without a column there is nothing to group, and the agreement says why.
  if (!groups.empty() || update.columns.list.empty()) survey = survey_of(update.columns, named);
  survey.rows = std::ssize(groups);
  std::vector<double> origins;
  for (Index& column : named) {
    if (!update.columns.origins.empty()) origins.push_back(update.columns.origins[column]);
    column = update.columns.stored[column];
  }
  const auto release = std::make_shared<GroupRelease>(
      store, groups, named, std::move(survey),
      count_labels(data.labels(), update.subject_row, place_of_stored, std::ssize(groups)));
  release->fully_labelled = std::ssize(data.labels().rows) == data.rows();
  release->means_fingerprint = checksum(pack(origins), release->means_fingerprint);
  release->set_labels(release->labels);
  release->origins = std::move(origins);
  release->accepted = data.options().mapping.accept;
  release->shows_figures = shows_figures;
  made.release = release;
  made.subject_of_row = update.subject_row;
  made.group_of_subject = std::move(place_of_stored);
  made.row_keys = update.row_keys;
  return made;
}

}  // namespace

SiteRelease make_release(const SiteData& data, const config::Client& client, const config::Cluster& cluster,
                         Consent consent) {
  const Index least = cluster.min_group(client);
  if (least == 1) return {release_of_rows(data, cluster.data, 1, cluster.privacy.sites_see_labelled)};
  require_subjects(data, client, cluster.data);

  const std::filesystem::path file = cluster.groups_file(client);
  const Descriptor lock = consent == Consent::rehearsal ? Descriptor() : lock_groups(file);
  std::string stored;
  StoredGroups store;
  if (consent != Consent::regroup && exists(file)) {
    stored = read_file(file);
    store = groups_from_bytes(stored, file);
  } else if (consent != Consent::regroup && exists(cluster.job.output / client.name / group_scores_name)) {
    throw InputError(
        "{} has released groups before, but {} is missing; restore it, or name it with groups in the [[client]] "
        "table. To group the rows anew, run `{} --regroup`",
        client.name, file.string(), release_command(client, cluster));
  }
  if (store.unit_length && cluster.data.metric != config::Metric::cosine)
    throw InputError(R"({} holds means of rows that were scaled to length 1; set metric = "cosine" under [data], or )"
                     "run `{} --regroup`",
                     file.string(), release_command(client, cluster));

  const GroupUpdate update = update_groups(store, data, cluster.data, least);
  if (!update.upheaval.empty() && consent != Consent::accept)
    throw InputError(
        "{} has changed much since its last release: {}. Nothing was released. If it is the wrong file, put the right "
        "one back. If the change is real, run `{} --accept`, which keeps the groups that still hold; its --help tells "
        "of --regroup",
        client.data.string(), update.upheaval, release_command(client, cluster));
  if (consent != Consent::rehearsal)
    if (const std::string content = groups_to_bytes(store); content != stored)
      write_file(file, content, Access::private_record);
  return release_from(store, update, data, least, cluster.privacy.sites_see_labelled);
}

void relabel(SiteRelease& made, const SiteData& data, const config::Data& options) {
  if (made.release->of_rows) {
    made.release = release_of_rows(data, options, 1, made.release->shows_figures);
    return;
  }
  const auto release = std::make_shared<GroupRelease>(dynamic_cast<const GroupRelease&>(*made.release));
  release->set_labels(count_labels(data.labels(), made.subject_of_row, made.group_of_subject, release->groups()));
  release->fully_labelled = std::ssize(data.labels().rows) == data.rows();
  made.release = release;
}

std::string hash_of(const Release& release) { return fmt::format("{:016x}", release.fingerprint); }

std::string describe(const SiteRelease& made) {
  const Release& release = *made.release;
  if (release.of_rows) return fmt::format("releases all its {} rows, each by itself", release.groups());
  if (release.groups() == 0) return "releases nothing, as it has too few subjects for a group";
  std::string text = fmt::format("releases {} groups of {} to {} subjects", release.groups(),
                                 std::ranges::min(release.sizes), std::ranges::max(release.sizes));
  if (const auto outside = std::ranges::count(made.group_of_row, no_group); outside > 0)
    text += fmt::format("; {} of its {} rows are in none", outside, made.group_of_row.size());
  if (made.waiting > 0) text += fmt::format(", and {} new subjects wait for a group", made.waiting);
  return text;
}

}  // namespace labelmesh::io

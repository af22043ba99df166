#include "io/stewardship/consent.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "io/data/column_survey.hpp"
#include "io/data/text.hpp"
#include "io/journal.hpp"

namespace labelmesh::io {
namespace {

constexpr int consent_version = 1;

void exposure_fields(auto& exposure, auto&& field) {
  field("sites", exposure.sites);
  field("workers", exposure.workers);
  field("min_group", exposure.min_group);
  field("sites_see", exposure.sites_see);
  field("sites_see_labelled", exposure.sites_see_labelled);
  field("gradients_of_rows", exposure.gradients_of_rows);
  field("subject_column", exposure.subject_column);
  field("label_column", exposure.label_column);
  field("ignore_columns", exposure.ignore_columns);
  field("groups_file", exposure.groups_file);
}

Json exposure_to_json(const Exposure& exposure) {
  Json json;
  exposure_fields(exposure, [&](const char* name, const auto& value) { json[name] = value; });
  return json;
}

Exposure exposure_from_json(const Json& json) {
  // A number with a point or a power need not fit a whole one.
  for (const char* name : {"min_group", "sites_see"}) whole_number_in(json.at(name));
  Exposure exposure;
  exposure_fields(exposure, [&](const char* name, auto& value) { json.at(name).get_to(value); });
  return exposure;
}

Json consent_record(const Exposure& exposure) {
  return {{"version", consent_version}, {"time", std::floor(wall_clock())}, {"exposure", exposure_to_json(exposure)}};
}

void read_consents(const std::filesystem::path& file, const std::function<void(const Json&)>& take) {
  read_records(file, [&](const Json& record) {
    if (record.at("version") != consent_version)
      throw InputError("{} is not of version {}; use the labelmesh that wrote it", file.string(), consent_version);
    take(record);
  });
}

}  // namespace

Exposure Exposure::of(const config::Cluster& cluster, const config::Client& site) {
  Exposure exposure{.min_group = cluster.min_group(site),
                    .sites_see = std::int64_t(cluster.privacy.sites_see),
                    .sites_see_labelled = cluster.privacy.sites_see_labelled,
                    .gradients_of_rows = cluster.privacy.gradients == config::Gradients::rows,
                    .subject_column = cluster.data.subject_column,
                    .label_column = cluster.data.label_column,
                    .ignore_columns = cluster.data.ignore_columns,
                    .groups_file = site.groups.empty() ? "" : weakly_canonical(absolute(site.groups))};
  for (const config::Client& other : cluster.clients)
    if (other.name != site.name) (other.is_site() ? exposure.sites : exposure.workers).push_back(other.name);
  return exposure;
}

std::vector<std::string> Exposure::beyond(const Exposure& agreed) const {
  std::vector<std::string> changes;
  for (const std::string& site : sites)
    if (std::ranges::count(agreed.sites, site) == 0) changes.push_back(fmt::format("the site {} is new", quote(site)));
  for (const std::string& worker : workers)
    if (std::ranges::count(agreed.workers, worker) + std::ranges::count(agreed.sites, worker) == 0)
      changes.push_back(fmt::format("the worker {} is new", quote(worker)));
  if (min_group < agreed.min_group)
    changes.push_back(fmt::format("min_group is {} and no longer {}", min_group, agreed.min_group));
  if (sites_see > agreed.sites_see || sites_see_labelled > agreed.sites_see_labelled)
    changes.emplace_back("privacy.sites_see shows other sites more");
  if (gradients_of_rows && !agreed.gradients_of_rows) changes.emplace_back(R"(privacy.gradients is "rows")");
  if (!agreed.subject_column.empty() && folded(subject_column) != folded(agreed.subject_column))
    changes.emplace_back("data.subject_column has changed");
  if (folded(label_column) != folded(agreed.label_column)) changes.emplace_back("data.label_column has changed");
  if (!std::ranges::all_of(agreed.ignore_columns, [&](const auto& name) { return lists(ignore_columns, name); }))
    changes.emplace_back("data.ignore_columns keeps a column back no more");
  if (groups_file != agreed.groups_file) changes.emplace_back("the file of stored groups is another");
  return changes;
}

std::string ApprovalRequest::key() const {
  return fmt::format("{} {} {:016x}", job, release, checksum(as_bytes(to_text(exposure_to_json(exposure)))));
}

ConsentStore::ConsentStore(const config::Cluster& cluster, const config::Client& site) {
  const std::string name = site.name + ".consent.jsonl";
  std::filesystem::path folder = cluster.file.parent_path() / config::groups_folder;
  const std::filesystem::path nearest = exists(folder) ? folder : absolute(cluster.file).parent_path();
  if (!exists(folder / name) && access(nearest.c_str(), W_OK) != 0) folder = cluster.groups_file(site).parent_path();
  record_ = folder / name;
  request_ = folder / (site.name + ".request.json");
}

std::optional<Exposure> ConsentStore::agreed() const {
  std::optional<Exposure> latest;
  read_consents(record_, [&](const Json& record) { latest = exposure_from_json(record.at("exposure")); });
  return latest;
}

bool ConsentStore::has_approved(const ApprovalRequest& request) const {
  bool found = false;
  read_consents(record_,
                [&, key = request.key()](const Json& record) { found |= record.value("approved", "") == key; });
  return found;
}

std::optional<ApprovalRequest> ConsentStore::pending() const {
  std::optional<ApprovalRequest> request;
  read_consents(request_, [&](const Json& record) {
    request = {record.at("job"),     record.at("started_by"), exposure_from_json(record.at("exposure")),
               record.at("changes"), record.at("release"),    record.at("holds")};
  });
  return request;
}

void ConsentStore::agree_to(const Exposure& exposure) const {
  append_record(record_, consent_record(exposure), Access::private_record);
}

void ConsentStore::ask(const ApprovalRequest& request) const {
  Json record = consent_record(request.exposure);
  record.update({{"job", request.job},
                 {"started_by", request.started_by},
                 {"changes", request.changes},
                 {"release", request.release},
                 {"holds", request.holds}});
  write_file(request_, to_text(record) + '\n', Access::owner_only);
}

void ConsentStore::approve(const ApprovalRequest& request) const {
  // Those who are not in this job stay agreed to.
  Exposure wider = request.exposure;
  const Exposure earlier = agreed().value_or(Exposure());
  for (const auto names : {&Exposure::sites, &Exposure::workers})
    for (const std::string& name : earlier.*names)
      if (std::ranges::count(wider.*names, name) == 0) (wider.*names).push_back(name);
  Json record = consent_record(wider);
  if (!request.release.empty()) record["approved"] = request.key();
  append_record(record_, record, Access::private_record);
  withdraw();
}

void ConsentStore::withdraw() const { remove(request_); }

}  // namespace labelmesh::io

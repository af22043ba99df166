#include <fstream>

#include "io/archive.hpp"
#include "io/model/model.hpp"
#include "io/release/group_scores.hpp"
#include "io/release/members.hpp"
#include "io/stewardship/consent.hpp"
#include "io/trust/revocations.hpp"
#include "pipeline/site/review_list.hpp"
#include "tools/audit_story.hpp"
#include "tools/review/page.hpp"

// Any bytes in a stored file give what can be used, or an InputError. It runs in a copy of the sample site, and
// FUZZ_READER names the reader.
namespace labelmesh::test {
namespace {

void plant(const std::filesystem::path& file, const std::string& content) {
  std::ofstream(file, std::ios::binary) << content;
}

std::string sum_of(const std::string& content) {
  return std::string(io::as_text(io::pack(io::checksum(io::as_bytes(content)))));
}

/// Keeps the header of the checkpoint that is there, and makes its checksum fit.
void plant_checkpoint(const std::filesystem::path& file, const std::string& body) {
  plant(file, io::read_file(file).substr(0, 32) + sum_of(body) + body);
}

const config::Cluster& sample() {
  static const config::Cluster cluster = config::load_cluster("cluster.toml");
  return cluster;
}
const config::Client& site() { return sample().clients.front(); }

void show_page() {
  const tools::ReviewDesk desk(sample(), site());
  tools::review::question_part(desk);
  tools::review::progress_part(desk);
}

void read_groups(const std::string& body) {
  const std::string content = body + sum_of(body);
  io::StoredGroups store = io::groups_from_bytes(content, "fuzz");
  if (io::groups_to_bytes(store).size() != content.size()) std::abort();
  for (Index column = 0; column < std::ssize(store.columns); ++column) {
    store.latest_grid(column);
    for (Index group = 0; group < std::ssize(store.groups); ++group) store.mean(group, column);
  }
  const io::Members members(store, std::vector<RowId>(store.rows.size()));
}

void read_model(const std::string& content) {
  plant("model.json", content);
  io::predictions_as_csv("model.json", LABELMESH_SOURCE_DIR "/config/examples/clinics/later/new.csv", {});
}

void read_consent(const std::string& content) {
  for (const auto* file : {"site-groups/site.consent.jsonl", "site-groups/site.request.json"}) plant(file, content);
  const io::ConsentStore store(sample(), site());
  if (const auto agreed = store.agreed()) io::Exposure::of(sample(), site()).beyond(*agreed);
  if (const auto request = store.pending()) store.has_approved(*request);
}

/// What one run leaves for the next job and for the page.
void read_results(const std::string& body) {
  static const io::SiteData data(site(), sample());
  static const io::SiteRelease made = io::make_release(data, site(), sample());
  static const io::LastResults today = io::LastResults::load("out/site").value();
  for (const auto* file : {"out/site/.results", "out/site/.listed", "out/site/.group-scores"})
    plant_checkpoint(file, body);
  if (const auto earlier = io::LastResults::load("out/site")) {
    io::LastResults(today).compare_with(*earlier, data.labels());
    show_page();
  }
  pipeline::ReviewList("out/site", data, nullptr, sample().data).were_listed(data.labels().rows);
  io::read_group_scores("out/site", *made.release);
}

template <class Use>
auto reader_of(const char* file, Use use) {
  return [=](const std::string& content) {
    plant(file, content);
    use();
  };
}

const std::map<std::string, std::function<void(const std::string&)>> readers{
    {"groups", read_groups},
    {"run-model", read_model},
    {"model", read_model},
    {"consent", read_consent},
    {"results", read_results},
    {"answers", reader_of("site-groups/site.answers.jsonl", show_page)},
    {"history", reader_of("out/site/history.jsonl", show_page)},
    {"audit", reader_of("audit.jsonl", [] { tools::audit_story("audit.jsonl", false); })},
    {"policy", reader_of("site.policy.toml", [] { const io::SiteData data(site(), sample()); })},
    {"revoked", reader_of("revoked.jsonl", [] { io::Revocations({.folder = "."}).covers({}); })}};

}  // namespace
}  // namespace labelmesh::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  static const auto& read = labelmesh::test::readers.at(std::getenv("FUZZ_READER"));
  read({bytes, bytes + size});
  return 0;
} catch (const labelmesh::InputError&) {
  return 0;
}

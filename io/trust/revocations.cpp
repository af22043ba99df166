#include "io/trust/revocations.hpp"

#include "io/journal.hpp"

namespace labelmesh::io {
namespace {

constexpr int revocations_version = 1;
constexpr auto heard_name = "revoked.jsonl";
constexpr std::size_t most_heard = 10'000;

}  // namespace

Revocations::Revocations(const Kit& kit)
    : stamp_(std::filesystem::path(kit.folder) / "kit.json"), listed_(kit.revoked) {
  if (kit.folder.empty() || !is_kit(kit.folder)) return;
  folder_ = kit.folder;
  read_records(folder_ / heard_name, [&](const Json& record) {
    if (record.at("version") != revocations_version)
      throw InputError("{} is not of version {}; use the labelmesh that wrote it", (folder_ / heard_name).string(),
                       revocations_version);
    heard_[record.at("serial")] = whole_number_in(record.at("as_of"));
  });
}

bool Revocations::covers(const Identity& other) const {
  const auto told = heard_.find(other.serial);
  return std::ranges::count(listed_, other.serial) > 0 ||
         (told != heard_.end() && (other.role != Role::server || other.issued <= told->second));
}

bool Revocations::follow_kit() {
  if (folder_.empty() || (!unread_ && !stamp_.may_have_changed())) return false;
  stamp_ = FileStamp(folder_ / "kit.json");
  unread_ = false;
  const std::size_t before = listed_.size();
  try {
    for (const std::string& serial : read_revoked(folder_ / "kit.json"))
      if (std::ranges::count(listed_, serial) == 0) listed_.push_back(serial);
  } catch (const InputError&) {
    // It is being replaced, and will change again.
  }
  return listed_.size() > before;
}

void Revocations::hear(const std::vector<std::string>& serials, const Identity& server) {
  std::vector<std::string> news;
  for (const std::string& serial : serials)
    if (serial.size() == server.serial.size() && heard_.size() < most_heard && heard_[serial] < server.issued) {
      heard_[serial] = server.issued;
      if (std::ranges::count(listed_, serial) == 0) news.push_back(serial);
    }
  if (folder_.empty()) return;
  for (const std::string& serial : news)
    append_record(folder_ / heard_name,
                  {{"version", revocations_version}, {"serial", serial}, {"as_of", server.issued}}, Access::durable);
}

}  // namespace labelmesh::io

#include "actors/job/solo.hpp"

#include <deque>
#include <map>

#include "actors/client/site.hpp"

namespace labelmesh::actors {
namespace {

class SoloCrew final : public Crew {
 public:
  explicit SoloCrew(const config::Cluster& cluster) {
    const auto key = io::SiteKey::generate();
    for (const auto& name : cluster.site_names()) sites_.try_emplace(name, cluster, cluster.client(name), key);
  }

  void proceed() override {}

  std::uint64_t ask(const std::string& client, messages::Errand errand, bool) override {
    answers_.push_back({++tickets_, run_errand(&sites_.at(client), errand)});
    return tickets_;
  }

  std::optional<Answered> next_answer(Seconds) override {
    Answered next = std::move(answers_.at(0));
    answers_.pop_front();
    return next;
  }

  void withdraw(std::uint64_t) override {}
  std::vector<std::string> searchers() override { return {}; }
  void encode(messages::Encode operation) override { source_ = std::move(operation.source); }
  messages::Round multiply(Index, const Matrix& x) override { return {.product = source_->apply(x)}; }

 private:
  std::map<std::string, Site> sites_;
  std::deque<Answered> answers_;
  std::uint64_t tickets_ = 0;
  std::shared_ptr<const math::Encodable> source_;
};

}  // namespace

io::Json run_solo(const config::Cluster& cluster) {
  SoloCrew crew(cluster);
  io::EventLog unread;
  JobContext job(cluster, crew, unread, {});
  run_job(job);
  return job.summary;
}

}  // namespace labelmesh::actors

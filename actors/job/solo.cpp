#include "actors/job/solo.hpp"

#include <deque>
#include <map>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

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
  Searchers searchers() override { return {}; }

  void encode(messages::Encode operation) override {
    source_ = std::move(operation.source);
    whole_.reset();
    if (!source_ || !source_->reveals_geometry()) return;
    // The dense graph would compute its weights again for every product.
    const Index size = source_->size();
    whole_.emplace(size, size);
    for (const auto& piece : source_->encode({{0, size, {{0, size, 1}}}}).pieces) whole_->add(piece());
  }

  messages::Round multiply(Index, const Matrix& x) override {
    return {.product = whole_ ? whole_->multiply(x, false).value() : source_->apply(x)};
  }

 private:
  std::map<std::string, Site> sites_;
  std::deque<Answered> answers_;
  std::uint64_t tickets_ = 0;
  std::shared_ptr<const math::Encodable> source_;
  std::optional<math::Share> whole_;
};

}  // namespace

io::Json run_solo(const config::Cluster& cluster) {
  // The sites' log must not mix with the command's output.
  const auto errors = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  errors->set_level(spdlog::level::err);
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("solo", errors));
  SoloCrew crew(cluster);
  io::EventLog unread;
  JobContext job(cluster, crew, unread, {});
  run_job(job);
  return job.summary;
}

}  // namespace labelmesh::actors

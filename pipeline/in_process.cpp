#include "pipeline/in_process.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace labelmesh::pipeline {

InProcessExecutor::InProcessExecutor(const config::Cluster& cluster, const io::SiteKey& key) {
  for (const auto& name : cluster.site_names()) sites_.try_emplace(name, cluster, cluster.client(name), key);
}

std::uint64_t InProcessExecutor::ask(const std::string& client, messages::Request request, bool) {
  answers_.push_back({++tickets_, run_request(&sites_.at(client), request)});
  return tickets_;
}

std::optional<Executor::Answered> InProcessExecutor::next_answer(Seconds) {
  Answered next = std::move(answers_.at(0));
  answers_.pop_front();
  return next;
}

void InProcessExecutor::encode(messages::Encode operation) {
  source_ = std::move(operation.source);
  whole_.reset();
  if (!source_ || !source_->reveals_geometry()) return;
  // The dense graph would compute its weights again for every product.
  const Index size = source_->size();
  whole_.emplace(size, size);
  for (const auto& piece : source_->encode({{0, size, {{0, size, 1}}}}).pieces) whole_->add(piece());
}

messages::Round InProcessExecutor::multiply(Index, const Matrix& x) {
  return {.product = whole_ ? whole_->multiply(x, false).value() : source_->apply(x)};
}

Summary run_in_process(const config::Cluster& cluster) {
  // The sites' log must not mix with the command's output.
  const auto errors = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  errors->set_level(spdlog::level::err);
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("trial", errors));
  InProcessExecutor executor(cluster, io::SiteKey::generate());
  JobContext job(cluster, executor, [](const Event&) {}, {});
  run_job(job);
  return job.summary;
}

}  // namespace labelmesh::pipeline

#include "io/stewardship/audit_log.hpp"

#include <fmt/format.h>

namespace labelmesh::io {

void AuditLog::begin_job(std::uint64_t job, const Json& fields) {
  const std::scoped_lock lock(mutex_);
  job_ = fmt::format("{:016x}", job);
  release_ = nullptr;
  add("job", fields);
}

void AuditLog::end_job(const std::string& status) {
  const std::scoped_lock lock(mutex_);
  if (job_.is_null()) return;
  add("end", {{"status", status}}, Access::durable);
  job_ = release_ = nullptr;
}

void AuditLog::set_release(const std::string& hash, const std::string& description) {
  const std::scoped_lock lock(mutex_);
  release_ = hash;
  add("release", {{"release", hash}, {"holds", description}});
}

void AuditLog::add(std::string_view event, const Json& fields, Access access) {
  const std::scoped_lock lock(mutex_);
  Json record{{"version", version}, {"event", event}, {"time", wall_clock()}, {"job", job_}};
  record.update(fields);
  append_record(file_, record, access);
}

void AuditLog::sent(std::string_view what, const std::string& recipient, ByteView payload) {
  const std::string sum = fmt::format("{:016x}", checksum(payload));
  const std::scoped_lock lock(mutex_);
  add("sent", {{"what", what}, {"to", recipient}, {"bytes", payload.size()}, {"checksum", sum}, {"release", release_}});
}

}  // namespace labelmesh::io

#include "pipeline/site/run_record.hpp"

#include "io/answers/last_results.hpp"
#include "io/journal.hpp"

namespace labelmesh::pipeline {

std::int64_t record_run(const std::filesystem::path& folder, const io::SiteData& data, const io::SiteRelease& made,
                        io::SiteResult rows, const math::Estimate& estimate) {
  rows.probabilities.resize(0, 0);
  io::LastResults results{data.rows_fingerprint(), io::fingerprint_of(data.labels()), {}, std::move(rows)};
  const auto earlier = io::LastResults::load(folder);
  if (std::ssize(made.row_keys) == data.rows())
    results.row_keys = made.row_keys;
  else
    results.row_keys =
        earlier && earlier->rows_fingerprint == results.rows_fingerprint ? earlier->row_keys : data.marks().keys();
  if (earlier) results.compare_with(*earlier, data.labels());

  io::Json line{{"version", 1}, {"time", std::floor(io::wall_clock())}, {"given", data.labels().rows.size()}};
  if (results.changed >= 0) line["changed"] = results.changed;
  if (estimate.held_out > 0)
    line["estimate"] = {{results.rows.values.empty() ? "accuracy" : "rms_error", estimate.value},
                        {"low", estimate.low},
                        {"high", estimate.high},
                        {"held_out", estimate.held_out}};
  io::append_record(folder / io::history_file_name, line);
  results.save(folder);
  return results.changed;
}

}  // namespace labelmesh::pipeline

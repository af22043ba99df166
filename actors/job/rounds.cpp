#include "actors/job/rounds.hpp"

namespace labelmesh::actors {

CodedOperator::CodedOperator(JobContext& job, std::shared_ptr<const math::Encodable> source, std::string stage)
    : job_(job), stage_(std::move(stage)) {
  job.crew.encode({std::move(source), stage_});
}

CodedOperator::~CodedOperator() { job_.crew.encode({}); }

Matrix CodedOperator::apply(const Matrix& x) const {
  last_ = job_.crew.multiply(++rounds_, x);
  return std::move(last_.product);
}

void CodedOperator::report(const io::Json& progress) const {
  io::Json event{{"stage", stage_}, {"round", rounds_}, {"seconds", rounded(last_.seconds)}};
  event.update(progress);
  event["first"] = io::Json::array();
  for (const auto& arrival : last_.first)
    event["first"].push_back({{"node", arrival.client},
                              {"seconds", rounded(arrival.timing.seconds)},
                              {"computing", rounded(arrival.timing.computing)}});
  job_.events.add("round", event);
}

io::Json CodedOperator::coding() const {
  const math::Layout alone{.holders = 1, .needed = 1};
  const math::Layout& layout = last_.encoding ? last_.encoding->layout : alone;
  return {{"scheme", job_.cluster.setting("coding.scheme")}, {"n", layout.holders}, {"k", layout.needed}};
}

}  // namespace labelmesh::actors

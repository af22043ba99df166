#include "pipeline/rounds.hpp"

namespace labelmesh::pipeline {

CodedOperator::CodedOperator(JobContext& job, std::shared_ptr<const math::Encodable> source, std::string stage)
    : job_(job), stage_(std::move(stage)) {
  job.executor.encode({std::move(source), stage_});
}

CodedOperator::~CodedOperator() { job_.executor.encode({}); }

Matrix CodedOperator::apply(const Matrix& x) const {
  last_ = job_.executor.multiply(++rounds_, x);
  return std::move(last_.product);
}

void CodedOperator::report(double residual, std::optional<double> tolerance) const {
  job_.emit(RoundEnded{stage_, rounds_, last_.seconds, residual, tolerance, last_.first});
}

CodeFigures CodedOperator::code() const {
  if (!last_.encoding) return {job_.cluster.coding.scheme};
  return {job_.cluster.coding.scheme, last_.encoding->layout.holders, last_.encoding->layout.needed};
}

}  // namespace labelmesh::pipeline

#pragma once

#include "pipeline/context.hpp"

namespace labelmesh::pipeline {

/// An operator whose products are rounds of the clients. They hold its shares for as long as this object lives.
class CodedOperator final : public math::Operator {
 public:
  CodedOperator(JobContext& job, std::shared_ptr<const math::Encodable> source, std::string stage);
  ~CodedOperator() override;

  Matrix apply(const Matrix& x) const override;

  /// Adds the event of the last round, with what the solver made of it.
  void report(double residual, std::optional<double> tolerance = std::nullopt) const;

  Index rounds() const { return rounds_; }

  /// The scheme, n and k of the last round.
  CodeFigures code() const;

 private:
  JobContext& job_;
  std::string stage_;
  mutable Index rounds_ = 0;
  mutable messages::Round last_;
};

}  // namespace labelmesh::pipeline

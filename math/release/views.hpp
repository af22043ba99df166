#pragma once

#include "math/features.hpp"
#include "math/release/partition.hpp"

/// Features that are computed from others as they are read. Each refers to its source.
namespace labelmesh::math {

/// The rows of a matrix.
class HeldRows final : public Features {
 public:
  explicit HeldRows(const Matrix& cells) : cells_(cells) {}

  Index rows() const override { return cells_.rows(); }
  Index columns() const override { return cells_.cols(); }
  void read(Index first, MatrixSpan out) const override { out = cells_.middleRows(first, out.rows()); }

 private:
  const Matrix& cells_;
};

/// One row for each subject: the mean of its rows, missing cells apart.
class SubjectMeans final : public Features {
 public:
  SubjectMeans(const Features& rows, Partition subjects) : rows_(rows), subjects_(std::move(subjects)) {}

  Index rows() const override { return subjects_.count(); }
  Index columns() const override { return rows_.columns(); }
  void read(Index first, MatrixSpan out) const override;
  void prefetch(Index subject) const override;

 private:
  const Features& rows_;
  Partition subjects_;
};

/// Some columns in a new order.
class ChosenColumns final : public Features {
 public:
  /// A column of the source; or, if that is negative, `filler` in every row.
  struct Choice {
    Index column = -1;
    float filler = NAN;
    double gain = 1;  ///< a cell of gain × x + offset is read as x
    double offset = 0;
  };

  ChosenColumns(const Features& source, std::vector<Choice> choices);

  Index rows() const override { return source_.rows(); }
  Index columns() const override { return std::ssize(choices_); }
  void read(Index first, MatrixSpan out) const override;

 private:
  const Features& source_;
  std::vector<Choice> choices_;
  bool unchanged_;
};

/// Each row scaled to length 1, if `wanted`.
class UnitRows final : public Features {
 public:
  UnitRows(const Features& source, bool wanted) : source_(source), wanted_(wanted) {}

  Index rows() const override { return source_.rows(); }
  Index columns() const override { return source_.columns(); }
  void read(Index first, MatrixSpan out) const override;

 private:
  const Features& source_;
  bool wanted_;
};

/// Each cell within its column's caps.
class CappedRows final : public Features {
 public:
  CappedRows(const Features& source, Vector low, Vector high)
      : source_(source), low_(std::move(low)), high_(std::move(high)) {}

  Index rows() const override { return source_.rows(); }
  Index columns() const override { return source_.columns(); }
  void read(Index first, MatrixSpan out) const override;

 private:
  const Features& source_;
  Vector low_;
  Vector high_;
};

}  // namespace labelmesh::math

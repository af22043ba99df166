#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

namespace labelmesh {

using Index = Eigen::Index;

/// A row of data or a node of the graph, where many of them are stored.
using RowId = std::uint32_t;

/// Matrices are row-major: one row of data, or its scores for all classes, lies together in memory.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixD = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXf;
using VectorD = Eigen::VectorXd;

/// A matrix or a block of one, to read and to write.
using MatrixView = Eigen::Ref<const Matrix>;
using MatrixSpan = Eigen::Ref<Matrix>;

}  // namespace labelmesh

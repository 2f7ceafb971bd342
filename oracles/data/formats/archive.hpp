#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracles/data/formats/array.hpp"
#include "oracles/data/formats/columns.hpp"

namespace askbench {

/// A file of named arrays.
class Archive {
 public:
  Archive() = default;
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  virtual ~Archive() = default;

  virtual std::string format() const = 0;
  virtual std::vector<std::string> names() const = 0;
  /// The name is one of `names()`.
  virtual Array array(const std::string& name) const = 0;
  /// If the name is that of a sparse matrix, the arrays that SciPy would save for it.
  virtual std::unique_ptr<Archive> sparse_arrays(const std::string& /*name*/) const {
    return nullptr;
  }
  /// Whether the array only marks the places along an axis, as netCDF's x and y often do. It is
  /// then read only if the user names it.
  virtual bool is_coordinate(const std::string& /*name*/) const { return false; }
  /// Empty, unless the archive is a DataFrame. Its one array then holds the cells of these columns.
  virtual std::span<const Column> columns() const { return {}; }
};

/// Arrays that are in memory already.
class HeldArrays final : public Archive {
 public:
  HeldArrays(std::string format, std::map<std::string, Array> arrays,
             std::vector<Column> columns = {})
      : format_(std::move(format)), arrays_(std::move(arrays)), columns_(std::move(columns)) {}

  std::string format() const override { return format_; }
  std::vector<std::string> names() const override;
  Array array(const std::string& name) const override { return arrays_.at(name); }
  std::span<const Column> columns() const override { return columns_; }

 private:
  std::string format_;
  std::map<std::string, Array> arrays_;
  std::vector<Column> columns_;
};

std::unique_ptr<Archive> open_npz(const Bytes& bytes);

// HDF5 and MAT files must be opened, and used, from one thread at a time.

bool is_hdf5(std::string_view bytes);
std::unique_ptr<Archive> open_hdf5(const Bytes& bytes);
/// Throws a FormatError if any dataset of an HDF5 file keeps its values in another file.
void refuse_values_outside_hdf5(const Bytes& bytes);
/// A dataset of a MAT file of version 7.3, which is HDF5 with the axes in reverse order. Nothing if
/// its attributes say that it is other than a matrix of numbers.
std::optional<Array> read_matlab_dataset(const Bytes& bytes, const std::string& name);

std::unique_ptr<Archive> open_mat(const Bytes& bytes);

/// Answers a request from named arrays. The features are `X`, the only array, or a sparse matrix as
/// SciPy saves it; the labels are `y`. A column that is asked for by name is another array.
Content read_archive(const Archive& archive, const Request& request);

/// Answers a request from a file that holds one array.
Content read_array(Array array, std::string format, const Request& request);

}  // namespace askbench

#pragma once

// netCDF-4 files are HDF5 files whose attributes say what the stored numbers mean.

#include <H5Cpp.h>

#include <limits>
#include <span>
#include <string>
#include <vector>

namespace askbench {

/// Empty unless the attribute is one piece of text.
std::string text_attribute(const H5::DataSet& dataset, const char* name);

/// How a variable marks missing values and packs the others: sections 2.5.1 and 8.1 of the CF
/// conventions, and `_Unsigned` from the netCDF User's Guide.
class NetcdfEncoding {
 public:
  /// Throws a FormatError if an attribute makes no sense.
  explicit NetcdfEncoding(const H5::DataSet& variable);

  /// Whether every stored number stands for itself.
  bool plain() const { return *this == NetcdfEncoding(); }
  /// Turns stored numbers into the values that they stand for, with NaN for those that are missing.
  void decode(std::span<double> numbers) const;

  bool operator==(const NetcdfEncoding&) const = default;

 private:
  NetcdfEncoding() = default;
  double unwrapped(double stored) const { return stored < 0 ? stored + wrap_ : stored; }

  double wrap_ = 0;  ///< 2 to the number of bits, if unsigned numbers are stored as signed.
  std::vector<double> missing_;
  double least_ = -std::numeric_limits<double>::infinity();
  double most_ = std::numeric_limits<double>::infinity();
  double scale_ = 1;
  double offset_ = 0;
};

/// Whether a dataset gives the coordinates along an axis of others.
bool is_netcdf_coordinate(const H5::DataSet& dataset);

/// Whether a dataset only gives an axis its length, and holds no values.
bool is_bare_netcdf_dimension(const H5::DataSet& dataset);

}  // namespace askbench

#pragma once

// Arrays and attributes in the subset of HDF5 that netCDF, and so xarray, can read: every axis has
// a dimension scale, strings are variable-length UTF-8, and there are no enum or compound types.

#include <H5Cpp.h>

#include <cstdint>
#include <string>
#include <vector>

namespace askbench::hdf5 {

using Axes = std::vector<H5::DataSet>;

/// Takes no lock, as cluster file systems often refuse them.
H5::H5File open_file(const std::string& path, unsigned mode);

/// A name for any text; a slash would start a group.
std::string link_name(std::string text);

/// Creates an array of doubles that takes no space yet.
H5::DataSet declare_array(const H5::Group& group, const std::string& name, const Axes& axes);
/// Gives such an array its space, and returns where in the file its values go, in C order.
std::size_t allocate_array(const H5::DataSet& array);

/// Writes an array with one extent for each axis. T is double, int64_t, int8_t or std::string.
template <class T>
H5::DataSet write_array(const H5::Group& group, const std::string& name, const Axes& axes,
                        const std::vector<T>& values);

/// Writes the coordinates of an axis.
template <class T>
H5::DataSet write_axis(const H5::Group& group, const std::string& name,
                       const std::vector<T>& coordinates);

/// Writes an attribute: a scalar if there is one value, and none if there is none.
template <class T>
void write_attribute(const H5::H5Object& owner, const std::string& name,
                     const std::vector<T>& values);

std::size_t size_of(const H5::DataSet& array);

/// Throws an H5::Exception unless the array has `size` values.
template <class T>
std::vector<T> read_array(const H5::DataSet& array, std::size_t size);

/// Empty if there is no such attribute.
template <class T>
std::vector<T> read_attribute(const H5::H5Object& owner, const std::string& name);

}  // namespace askbench::hdf5

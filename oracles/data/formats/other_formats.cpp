#include "oracles/data/formats/other_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "oracles/data/formats/format.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

struct OtherFormat {
  std::string_view name;
  std::string_view way_on;
  std::vector<std::string_view> signatures;  ///< Any one of them marks the format.
  std::size_t offset = 0;
};

/// Each signature is long enough, or odd enough, that no table of text starts with it.
std::vector<OtherFormat> other_formats() {
  using std::string_view_literals::operator""sv;
  return {
      {"compressed with bzip2",
       "unpack it with bunzip2; only gzip is read as it is",
       {"1AY&SY"},
       4},
      {"compressed with xz", "unpack it with unxz; only gzip is read as it is", {"\xfd\x37zXZ"}},
      {"compressed with Zstandard",
       "unpack it with unzstd; only gzip is read as it is",
       {"\x28\xb5\x2f\xfd"}},
      {"compressed with LZ4",
       "unpack it with unlz4; only gzip is read as it is",
       {"\x04\x22\x4d\x18"}},
      {"compressed with Unix compress", "unpack it with uncompress", {"\x1f\x9d"}},
      {"gzipped twice", "unpack it with gunzip", {"\x1f\x8b"}},
      {"a 7-Zip archive", "unpack it, and name the table inside", {"7z\xbc\xaf"}},
      {"a RAR archive", "unpack it, and name the table inside", {"Rar!\x1a"}},
      {"a tar archive", "unpack it, and name the table inside", {"ustar\0"sv, "ustar  \0"sv}, 257},
      {"an Arrow or Feather file",
       "convert it with pandas.read_feather(...).to_parquet(...)",
       {"ARROW1\0"sv, "FEA1\0"sv}},
      {"an Arrow stream",
       "convert it with pyarrow.ipc.open_stream(...).read_pandas().to_parquet(...)",
       {"\xff\xff\xff\xff"}},
      {"an Avro file", "export it as CSV or Parquet", {"Obj\x01"}},
      {"a netCDF classic file",
       "convert it to netCDF-4 with nccopy -k nc4",
       {"CDF\x01", "CDF\x02", "CDF\x05"}},
      {"an HDF4 file", "convert it to HDF5 with h4toh5", {"\x0e\x03\x13\x01"}},
      {"an SQLite database", "export a table with sqlite3 -header -csv", {"SQLite format 3\0"sv}},
      {"an Excel 97-2003 workbook, or another Office file",
       "save the sheet as \"CSV UTF-8\"",
       {"\xd0\xcf\x11\xe0"}},
      {"a Python pickle, which is not safe to read",
       "load it in Python, and save it with numpy.savez or DataFrame.to_csv",
       {"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}},
      {"an R data file",
       "load it in R, and save it with write.csv",
       {"RDX2\n", "RDX3\n", "X\n\0\0\0"sv}},
      {"a Stata file",
       "convert it with pandas.read_stata(...).to_csv(...)",
       {"<stata_dta>", "\x71\x02\x01\0"sv, "\x72\x02\x01\0"sv, "\x73\x02\x01\0"sv}},
      {"an SPSS file",
       "convert it with pandas.read_spss(...).to_csv(...)",
       {"$FL2@(#)", "$FL3@(#)"}},
      {"a SAS data set",
       "convert it with pandas.read_sas(...).to_csv(...)",
       {"\xc2\xea\x81\x60"},
       12},
      {"a SAS transport file",
       "convert it with pandas.read_sas(...).to_csv(...)",
       {"HEADER RECORD*******"}},
      {"a safetensors file",
       "convert it with numpy.savez(..., **safetensors.numpy.load_file(...))",
       {"\0\0\0\0{\""sv},
       4},
      {"a Matrix Market file",
       "convert it with scipy.sparse.save_npz(..., scipy.io.mmread(...))",
       {"%%MatrixMarket"}},
      {"in Octave's text format", "save it in Octave with save -v7", {"# Created by Octave"}},
      {"a FITS file", "read it with astropy, and save it with numpy.savez", {"SIMPLE  =  "}},
      {"an image",
       "save the pixels or features of all the images as one NPY array",
       {"\x89PNG", "\xff\xd8\xff", "II*\0"sv, "MM\0*"sv}},
      {"a PDF document", "extract its table as CSV", {"%PDF-"}},
      {"a web page, which a failed download often leaves",
       "download the data file itself",
       {"<!DOCTYPE html", "<!doctype html", "<html"}},
      {"an XML file", "convert it with pandas.read_xml(...).to_csv(...)", {"<?xml"}},
      {"a Git LFS pointer, and not the data",
       "fetch that with git lfs pull",
       {"version https://git-lfs"}},
  };
}

/// JSON opens with brackets and then a key, or with two brackets. A header such as "[mm],[kg]" does
/// not.
bool opens_as_json(std::string_view bytes) {
  std::string start(bytes.substr(0, 256));
  std::erase_if(start, [](char letter) {
    return std::string_view(" \t\r\n\xef\xbb\xbf").find(letter) != std::string_view::npos;
  });
  return start.starts_with("{\"") || start.starts_with("[{\"") || start.starts_with("[[");
}

[[noreturn]] void refuse_as(std::string_view name, std::string_view way_on) {
  throw FormatError(fmt::format("it is {}; {}", name, way_on));
}

}  // namespace

void refuse_other_format(std::string_view bytes) {
  for (const OtherFormat& format : other_formats()) {
    const std::string_view marked = bytes.substr(std::min(format.offset, bytes.size()));
    if (std::ranges::any_of(format.signatures, [&](std::string_view signature) {
          return marked.starts_with(signature);
        }))
      refuse_as(format.name, format.way_on);
  }
  if (bytes.starts_with("ORC") && bytes.substr(0, bytes.size() - 1).ends_with("\x03ORC"))
    refuse_as("an ORC file", "convert it with pandas.read_orc(...).to_parquet(...)");
  if (opens_as_json(bytes)) {
    refuse_as(
        "JSON",
        "convert it with pandas.read_json(...).to_csv(...), adding lines=True for JSON Lines");
  }
}

void refuse_other_zip(std::span<const std::string> entries) {
  const auto holds = [&](std::string_view ending) {
    return std::ranges::any_of(entries,
                               [&](const std::string& entry) { return entry.ends_with(ending); });
  };
  if (holds("xl/workbook.xml")) refuse_as("an Excel workbook", "save the sheet as \"CSV UTF-8\"");
  if (holds("META-INF/manifest.xml")) refuse_as("an OpenDocument file", "save the sheet as CSV");
  if (holds("/data.pkl"))
    refuse_as("a PyTorch file, which is not safe to read",
              "load it in Python, and save its tensors with numpy.savez");
  refuse_as("a zip file without NumPy arrays",
            "unpack it, and name the table among: " + listed(entries, 8));
}

}  // namespace askbench

#include "oracles/data/formats/parquet.hpp"

namespace askbench {
namespace {

ParquetOpener parquet_opener = nullptr;

}  // namespace

void set_parquet_opener(ParquetOpener opener) noexcept { parquet_opener = opener; }

// A CSV file may start with a column named PAR1, so the first byte of a page's header is asked for
// too, or else the closing signature.
bool is_parquet(std::string_view bytes) {
  return bytes.starts_with("PAR1\x15") ||
         (bytes.starts_with("PAR1") && bytes.ends_with(std::string_view("\0PAR1", 5)));
}

std::unique_ptr<Archive> open_parquet(const Bytes& bytes) {
  if (parquet_opener == nullptr) {
    throw FormatError(
        "it is a Parquet file, which needs the Python package: install it with pip, and use its "
        "`askbench` command or `python -m askbench`; or save the table as CSV");
  }
  return parquet_opener(bytes);
}

}  // namespace askbench

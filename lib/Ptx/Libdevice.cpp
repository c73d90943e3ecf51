#include "kernlens/Ptx/Libdevice.h"

#include "kernlens/Support/Error.h"
#include "kernlens/Support/Installation.h"

namespace kernlens {

std::filesystem::path libdevicePath() {
  std::filesystem::path path = environmentVariable("KERNLENS_LIBDEVICE").value_or("");
  if (path.empty())
    path = executablePath().parent_path().parent_path() / "lib/kernlens/libdevice.10.bc";
  if (!std::filesystem::is_regular_file(path))
    throw Error("libdevice is missing: there is no " + path.string() +
                "; set KERNLENS_LIBDEVICE to a CUDA toolkit's libdevice.10.bc");
  return path;
}

} // namespace kernlens

#include "kernlens/Bundle/Npy.h"
#include "Fuzz.h"

void fuzz(std::string_view bytes) {
  const std::string written = kernlens::serializeNpy(kernlens::parseNpy(bytes));
  try {
    expect(kernlens::serializeNpy(kernlens::parseNpy(written)) == written);
  } catch (const kernlens::Error &) {
    expect(false);
  }
}

// What the bytes of an array mean. All numbers are little-endian, as on every CUDA platform.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernlens {

enum class Scalar { Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F16, BF16, F32, F64 };

/// As in "f32".
std::string_view scalarName(Scalar type);
/// Takes that spelling, Julia's and NumPy's: "f32", "Float32", "float32".
std::optional<Scalar> findScalar(std::string_view name);
std::size_t sizeOf(Scalar type);
bool isFloat(Scalar type);
/// The gap between 1 and the next number; 0 for an integer type.
double epsilonOf(Scalar type);

/// The floating-point number at `bytes`.
double floatAt(const char *bytes, Scalar type);
/// The number at `bytes`, with enough digits to tell it from its neighbours.
std::string textAt(const char *bytes, Scalar type);
/// The bytes of a number written in decimal or hexadecimal. Throws Error if it does not fit.
std::string encodeText(std::string_view text, Scalar type);
/// The bytes of `value`, rounded to a floating-point type or wrapped to an integer type.
std::string encodeNumber(double value, Scalar type);

/// A number inside an element.
struct ElementField {
  std::size_t offset = 0;
  Scalar type = Scalar::U8;
  /// The path from the element, as in ".position.x"; empty if the element is the number.
  std::string name;

  bool operator==(const ElementField &) const = default;
};

/// Bytes that no field covers are padding or addresses, and are never compared.
struct ElementType {
  std::string name;
  std::size_t size = 0;
  std::vector<ElementField> fields;

  static ElementType of(Scalar type);
  static ElementType complexOf(Scalar part);
  /// Whether the two differ at most in names.
  bool sameLayout(const ElementType &other) const;
  bool operator==(const ElementType &) const = default;
};

/// The bytes of a dense array. Throws Error if that overflows.
std::size_t byteCount(const std::vector<std::size_t> &dims, std::size_t elementSize);

/// A dense array with its data.
struct HostArray {
  ElementType type;
  std::vector<std::size_t> dims;
  /// The last index varies fastest, as in C; otherwise the first, as in Julia.
  bool rowMajor = true;
  std::string bytes;

  /// Moves the elements, so that each keeps its indices in the given order of storage.
  void reorder(bool toRowMajor);
};

} // namespace kernlens

#include "metrics/typed_inputs.h"

#include "common/foreign.h"
#include "devmetrics/texts.h"

namespace devmetrics::python {
namespace {

/// Thrown on meeting tokens on an accelerator, so that all can be fetched with one wait.
struct TokensOnDevice : std::exception {};

/// It keeps the strings alive. It ends, as it begins, with the GIL held.
struct BorrowedTexts : Texts {
  std::array<py::tuple, 2> strings;
};

/// Null unless both sides hold nothing but strings.
std::unique_ptr<Texts> borrow_strings(const py::tuple& candidates, const py::tuple& references) {
  if (candidates.empty() || !PyUnicode_Check(references[0].ptr())) return nullptr;
  auto texts = std::make_unique<BorrowedTexts>();
  texts->symbols = Texts::Symbols::kCharacters;
  texts->strings = {candidates, references};
  detail::TextsInPlace::of(*texts).resize(candidates.size());
  for (size_t i = 0; i < detail::TextsInPlace::of(*texts).size(); ++i) {
    for (size_t side = 0; side < 2; ++side) {
      PyObject* const text = PyTuple_GET_ITEM(texts->strings.at(side).ptr(), i);
      if (!PyUnicode_Check(text)) return nullptr;
      const auto size = static_cast<size_t>(PyUnicode_GetLength(text));
      detail::TextsInPlace::of(*texts)[i].at(side) = {PyUnicode_DATA(text), size,
                                                      static_cast<int>(PyUnicode_KIND(text))};
    }
  }
  return texts;
}

class TextReader {
 public:
  explicit TextReader(std::string_view name) : name_(name) {}

  std::unique_ptr<Texts> read_all(py::handle y_pred, py::handle y) {
    const bool is_one = py::isinstance<py::str>(y_pred) && py::isinstance<py::str>(y);
    const py::tuple candidates =
        is_one ? py::make_tuple(y_pred) : items(y_pred, "y_pred", "a list of texts");
    const py::tuple references = is_one ? py::make_tuple(y) : items(y, "y", "a list of references");
    TORCH_CHECK_VALUE(candidates.size() == references.size(), name_, ": y_pred has ",
                      candidates.size(), " candidates, but y has references for ",
                      references.size());
    if (auto borrowed = borrow_strings(candidates, references)) return borrowed;
    auto texts = std::make_unique<Texts>();
    const bool are_strings = !candidates.empty() && py::isinstance<py::str>(candidates[0]);
    texts->samples.reserve(candidates.size());
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (i % 64 == 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
      texts->samples.push_back(are_strings ? of_strings(candidates[i], references[i])
                                           : of_tokens(candidates[i], references[i]));
    }
    if (are_strings) texts->symbols = Texts::Symbols::kCharacters;
    if (has_strings_) texts->symbols = Texts::Symbols::kStringTokens;
    TORCH_CHECK_TYPE(!has_strings_ || !has_integers_, name_,
                     ": the tokens are both strings and integers, which never match; use one kind");
    return texts;
  }

 private:
  py::tuple items(py::handle object, const char* argument, const char* wanted) const {
    if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()))
      return py::reinterpret_borrow<py::object>(object);
    if (is_tensor(object) && !unpack_tensor(object).is_cpu()) throw TokensOnDevice();
    if (!is_sequence(object)) throw_type_error({name_, argument}, wanted, object);
    return py::hasattr(object, "tolist") ? object.attr("tolist")()
                                         : py::reinterpret_borrow<py::object>(object);
  }

  std::u32string characters(py::handle text, const char* argument) const {
    if (!py::isinstance<py::str>(text))
      throw_type_error({name_, argument},
                       "a string, as y_pred[0] is (or else pass lists of tokens throughout)", text);
    std::u32string points(PyUnicode_GET_LENGTH(text.ptr()), 0);
    if (PyUnicode_AsUCS4(text.ptr(), reinterpret_cast<Py_UCS4*>(points.data()), std::ssize(points),
                         0) == nullptr)
      throw py::error_already_set();
    return points;
  }

  std::u32string tokens(const py::tuple& given, const char* argument) {
    std::u32string symbols;
    for (const py::handle token : given) {
      const bool is_string = py::isinstance<py::str>(token);
      if (!is_string && (PyIndex_Check(token.ptr()) == 0 || is_tensor(token)))
        throw_type_error({name_, argument}, "a string or an integer", token);
      (is_string ? has_strings_ : has_integers_) = true;
      const py::int_ next(numbers_.size());
      PyObject* number = PyDict_SetDefault(numbers_.ptr(), token.ptr(), next.ptr());
      if (number == nullptr) throw py::error_already_set();
      symbols += static_cast<char32_t>(PyLong_AsLong(number));
    }
    return symbols;
  }

  Texts::Sample of_strings(py::handle candidate, py::handle references) const {
    Texts::Sample sample{characters(candidate, "each of y_pred"), {}};
    if (py::isinstance<py::str>(references) || !is_sequence(references)) {
      sample.references.push_back(characters(references, "each reference in y"));
      return sample;
    }
    for (const py::handle reference : items(references, "", "")) {
      // As in sacreBLEU, None stands in for a reference that this candidate lacks.
      if (!reference.is_none())
        sample.references.push_back(characters(reference, "each reference in y"));
    }
    return sample;
  }

  Texts::Sample of_tokens(py::handle candidate, py::handle references) {
    constexpr const char* kTokens = "a list of tokens, such as text.split()";
    Texts::Sample sample{
        tokens(items(candidate, "each of y_pred", kTokens), "each token in y_pred"), {}};
    const py::tuple given = items(references, "each of y", kTokens);
    sample.is_unlisted = given.empty() || !is_sequence(given[0]);
    for (const py::handle reference : sample.is_unlisted ? py::make_tuple(given) : given)
      sample.references.push_back(
          tokens(items(reference, "each reference in y", kTokens), "each token in y"));
    return sample;
  }

  std::string_view name_;
  py::dict numbers_;
  bool has_strings_ = false;
  bool has_integers_ = false;
};

}  // namespace

std::unique_ptr<TypedBatch> read_texts(std::string_view name, const DeviceArbiter& arbiter,
                                       py::handle y_pred, py::handle y) {
  try {
    return TextReader(name).read_all(y_pred, y);
  } catch (const TokensOnDevice&) {
    const py::tuple on_host = py::cast(arbiter).attr("to")(py::make_tuple(y_pred, y), "cpu");
    return TextReader(name).read_all(on_host[0], on_host[1]);
  }
}

}  // namespace devmetrics::python
